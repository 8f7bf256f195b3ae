// The thread sanitizer asks a program for these, by these names.

extern "C" {

const char* __tsan_default_options() { return "halt_on_error=1"; }

// Both are built without it, so it cannot see the atomic counts that order their frees.
const char* __tsan_default_suppressions() { return "race:librdkafka.so\nrace:librocksdb.so\n"; }

}  // extern "C"
