# Only langvar's own pods may connect to a pod of this namespace. Outgoing connections stay open,
# for S3 and DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-langvar
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: langvar
