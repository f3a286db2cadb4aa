apiVersion: batch/v1
kind: Job
metadata:
  name: run
spec:
  backoffLimit: 6  # Each new attempt continues the run.
  podReplacementPolicy: Failed  # One attempt at a time.
  podFailurePolicy:
    rules:
      - action: Ignore  # An eviction or a preemption does not use up an attempt.
        onPodConditions:
          - type: DisruptionTarget
  template:
    metadata:
      labels:
        app.kubernetes.io/name: langvar
        app.kubernetes.io/component: run
    spec:
      restartPolicy: Never
      containers:
        - name: langvar
          command:
            - langvar
            - run
            - /etc/langvar/job/job.toml
            - --scheduler=tls://scheduler:8786
          envFrom:
            - configMapRef:
                name: environment
            - secretRef:
                name: s3
          volumeMounts:
            - name: job
              mountPath: /etc/langvar/job
              readOnly: true
          resources:
            requests: {cpu: 500m, memory: 4Gi}
            limits: {memory: 4Gi}
      volumes:
        - name: job
          configMap:
            name: job
