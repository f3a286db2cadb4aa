apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: langvar
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: langvar
          command:
            - dask
            - worker
            - tls://scheduler:8786
            - --name=$(POD_NAME)
            - --host=[$(POD_IP)]  # An IPv6 address needs the brackets, and IPv4 takes them.
            - --nthreads=$(CORES)
            - --memory-limit=$(MEMORY)
            - --no-dashboard
            - --dashboard-address=$(POD_NAME):8788  # This flag takes no IPv6 address.
          envFrom:
            - configMapRef:
                name: environment
            - secretRef:
                name: s3
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: CORES
              valueFrom:
                resourceFieldRef:
                  resource: requests.cpu
            - name: MEMORY
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
          ports:
            - name: health
              containerPort: 8788
          readinessProbe:
            httpGet: {path: /health, port: health}
            timeoutSeconds: 5
          # Patient: a restart costs the work of the tasks in hand.
          livenessProbe:
            httpGet: {path: /health, port: health}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 20
          resources:
            requests: {cpu: "2", memory: 8Gi, ephemeral-storage: 20Gi}
            limits: {memory: 8Gi}
