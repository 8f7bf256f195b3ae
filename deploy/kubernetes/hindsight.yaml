apiVersion: v1
kind: ConfigMap
metadata:
  name: hindsight
data:
  config.yaml: |
    kafka:
      brokers: kafka:9092
      shards: 12              # The most replicas that can share the work; fixed at the first start.
    cluster: true             # See docs/cluster.md. For one instance with read access only, remove it.
    listen: 0.0.0.0:9787      # Only /metrics and the probes, until `http` sets authentication.
    state_dir: /var/lib/hindsight/state
    memory: 1GiB
    monitors:
      - name: card-fraud
        predictions: {topic: predictions}
        labels:
          topic: labels
          horizon: 90d
          silence: {held: unknown, passed: negative}
        threshold: 0.5
---
apiVersion: v1
kind: Service
metadata:
  name: hindsight
spec:
  clusterIP: None
  publishNotReadyAddresses: true  # Progress is worth scraping while an instance catches up.
  selector: {app.kubernetes.io/name: hindsight}
  ports:
    - {name: http, port: 9787}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hindsight
spec:
  serviceName: hindsight
  replicas: 3
  podManagementPolicy: Parallel  # None is ready until every shard is, so none may wait for another.
  selector:
    matchLabels: {app.kubernetes.io/name: hindsight}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hindsight}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9787"}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 9787
        fsGroup: 9787
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hindsight}
      containers:
        - name: hindsight
          image: hindsight:0.1.0  # Built from deploy/docker/Dockerfile.
          ports:
            - {name: http, containerPort: 9787}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1280Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/hindsight, readOnly: true}
            - {name: state, mountPath: /var/lib/hindsight}
      volumes:
        - name: config
          configMap: {name: hindsight}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hindsight
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hindsight}
