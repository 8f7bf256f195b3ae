// Kafka Streams: two topics keyed by id to a histogram of scores by day and outcome, from which any
// window's matrix and AUC follow. Silence is negative, and a label may come first or be revised.
//
// It uses the Processor API: the DSL's join and groupBy would send every change through one more
// topic. It has one model, never expires a row, and has no losses, intervals, drift or estimate.
//
// Usage: MatrixJob BROKERS PREDICTIONS LABELS EVENTS FOLDER
// For each line of input it reads the topics afresh, and prints a line of JSON.

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;

public class MatrixJob {
  static final int BINS = 1000; // The threshold, 0.5, is an edge.
  static final long DAY = Duration.ofDays(1).toMillis();
  static final long HORIZON = 90 * DAY;
  static final long NONE = Long.MIN_VALUE;
  static final ObjectMapper JSON = new ObjectMapper();
  static final ObjectReader EVENTS = JSON.readerFor(Event.class);

  @JsonIgnoreProperties(ignoreUnknown = true)
  public static class Event {
    public String ts;
    public Double score;
    public int label;
  }

  record Row(long time, int bin, long labelTime, int label) {
    static Row of(byte[] bytes) {
      if (bytes == null) return new Row(NONE, 0, NONE, 0);
      ByteBuffer in = ByteBuffer.wrap(bytes);
      return new Row(in.getLong(), in.getShort(), in.getLong(), in.get());
    }

    byte[] bytes() {
      ByteBuffer out = ByteBuffer.allocate(19).putLong(time).putShort((short) bin);
      return out.putLong(labelTime).put((byte) label).array();
    }

    Row with(Event event) {
      long when = Instant.parse(event.ts).toEpochMilli();
      if (event.score == null) {
        return when > labelTime ? new Row(time, bin, when, event.label) : this;
      }
      int place = Math.min((int) (event.score * BINS), BINS - 1);
      return time == NONE ? new Row(when, place, labelTime, label) : this;
    }

    long cell() {
      if (time == NONE) return NONE;
      return (time / DAY * BINS + bin) * 2 + (labelTime <= time + HORIZON ? label : 0);
    }
  }

  static class Join implements Processor<byte[], byte[], Void, Void> {
    final CountDownLatch unread;
    KeyValueStore<byte[], byte[]> rows;
    KeyValueStore<Long, Long> cells;

    Join(CountDownLatch unread) {
      this.unread = unread;
    }

    @Override
    public void init(ProcessorContext<Void, Void> context) {
      rows = context.getStateStore("rows");
      cells = context.getStateStore("cells");
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
      Row before = Row.of(rows.get(record.key()));
      Row after = before.with(parse(record.value()));
      if (after != before) rows.put(record.key(), after.bytes());
      if (after.cell() != before.cell()) {
        if (before.cell() != NONE) count(before.cell(), -1);
        count(after.cell(), 1);
      }
      unread.countDown();
    }

    void count(long cell, int change) {
      Long known = cells.get(cell);
      cells.put(cell, known == null ? change : known + change);
    }

    static Event parse(byte[] value) {
      try {
        return EVENTS.readValue(value);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }

  static Topology topology(String predictions, String labels, CountDownLatch unread) {
    var bytes = Serdes.ByteArray();
    var rows = Stores.persistentKeyValueStore("rows");
    var cells = Stores.inMemoryKeyValueStore("cells");
    return new Topology()
        .addSource("events", bytes.deserializer(), bytes.deserializer(), predictions, labels)
        .addProcessor("join", () -> new Join(unread), "events")
        // A row is seldom written twice between commits, so only the cells gain from a cache.
        .addStateStore(Stores.keyValueStoreBuilder(rows, bytes, bytes), "join")
        .addStateStore(
            Stores.keyValueStoreBuilder(cells, Serdes.Long(), Serdes.Long()).withCachingEnabled(),
            "join");
  }

  static Properties settings(String brokers, String folder) {
    Properties settings = new Properties();
    settings.put("application.id", "matrix-" + System.nanoTime());
    settings.put("bootstrap.servers", brokers);
    settings.put("state.dir", folder);
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("num.stream.threads", Runtime.getRuntime().availableProcessors());
    settings.put("statestore.cache.max.bytes", 64 << 20);
    settings.put("commit.interval.ms", 10_000); // As often as hindsight saves.
    settings.put("producer.transaction.timeout.ms", 120_000);
    settings.put("producer.batch.size", 256 << 10);
    settings.put("producer.compression.type", "lz4");
    settings.put("consumer.max.poll.records", 5000);
    settings.put("enable.metrics.push", false);
    return settings;
  }

  static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  // Each is a day, a bin, an outcome and a count. Several partitions may have the same cell.
  static List<long[]> cellsOf(KafkaStreams streams) {
    var kind = QueryableStoreTypes.<Long, Long>keyValueStore();
    List<long[]> cells = new ArrayList<>();
    try (var all = streams.store(StoreQueryParameters.fromNameAndType("cells", kind)).all()) {
      all.forEachRemaining(
          c -> cells.add(new long[] {c.key / 2 / BINS, c.key / 2 % BINS, c.key % 2, c.value}));
    }
    return cells;
  }

  public static void main(String[] args) throws Exception {
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      double cpu = cpuSeconds();
      long started = System.nanoTime();
      CountDownLatch unread = new CountDownLatch(Integer.parseInt(args[3]));
      List<long[]> cells;
      double wall;
      Topology topology = topology(args[1], args[2], unread);
      try (KafkaStreams streams = new KafkaStreams(topology, settings(args[0], args[4]))) {
        streams.setUncaughtExceptionHandler(
            error -> {
              error.printStackTrace();
              Runtime.getRuntime().halt(1);
              return null;
            });
        streams.start();
        unread.await();
        wall = (System.nanoTime() - started) / 1e9;
        cells = cellsOf(streams);
      }
      cpu = cpuSeconds() - cpu;
      System.out.println(JSON.writeValueAsString(Map.of("cpu", cpu, "wall", wall, "cells", cells)));
    }
  }
}
