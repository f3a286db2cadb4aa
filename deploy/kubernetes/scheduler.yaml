apiVersion: apps/v1
kind: Deployment
metadata:
  name: scheduler
spec:
  replicas: 1
  strategy:
    type: Recreate  # Two schedulers would split the workers between them.
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: langvar
      app.kubernetes.io/component: scheduler
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: langvar
          command:
            - dask
            - scheduler
            - --protocol=tls
            - --host=[$(POD_IP)]  # An IPv6 address needs the brackets, and IPv4 takes them.
            - --port=8786
            - --no-dashboard
            - --dashboard-address=$(POD_NAME):8787  # This flag takes no IPv6 address.
          envFrom:
            - configMapRef:
                name: environment
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: dask
              containerPort: 8786
            - name: health
              containerPort: 8787
          readinessProbe:
            httpGet: {path: /health, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          livenessProbe:
            httpGet: {path: /health, port: health}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 10
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: scheduler
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: langvar
    app.kubernetes.io/component: scheduler
  ports:
    - name: dask
      port: 8786
      targetPort: dask
