# What every pod has: the restricted security level, the certificates and a writable /tmp.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment-and-job
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: langvar
          image: langvar
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /etc/langvar/tls
              readOnly: true
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: tls
          secret:
            secretName: tls
            defaultMode: 0440
        - name: scratch
          emptyDir: {}
