# docs/kubernetes.md goes from an empty cluster to a report and back.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: langvar

images:
  - name: langvar
    newName: registry.example.com/langvar  # Where you pushed the image.
    newTag: "1"

replicas:
  - name: worker
    count: 4

resources:
  - namespace.yaml
  - network-policy.yaml
  - scheduler.yaml
  - workers.yaml
  - job.yaml

patches:
  - path: pod.yaml
    target:
      kind: Deployment|Job

configMapGenerator:
  - name: job
    files: [job.toml]
  - name: environment
    envs: [environment.env]

secretGenerator:
  - name: s3
    envs: [secrets/s3.env]
  - name: tls
    files: [secrets/ca.pem, secrets/tls.crt, secrets/tls.key]
