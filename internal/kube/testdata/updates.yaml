# With those in valid/, these are an object of every kind that can be updated, and the states in which the rules differ.
apiVersion: v1
kind: ConfigMap
metadata: {name: sealed}
immutable: true
data: {a: "1", b: "2"}
binaryData: {c: aGVsbG8=}
---
apiVersion: v1
kind: Secret
metadata: {name: sealed}
immutable: true
data: {a: aGVsbG8=}
stringData: {b: two}
---
apiVersion: v1
kind: Event
metadata: {name: core}
involvedObject: {kind: Pod, name: web, namespace: default}
reason: Started
message: it started
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: newer}
eventTime: "2030-01-31T12:00:00.000000Z"
regarding: {kind: Pod, name: web, namespace: default}
reportingController: example.com/agent
reportingInstance: agent-1
action: Start
reason: Started
type: Normal
note: it started
---
apiVersion: v1
kind: Service
metadata: {name: fixed}
spec: {clusterIP: 10.0.9.9, ports: [{port: 80}], selector: {app: web}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: slow}
spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: small}
spec:
  tolerations: [{key: spot, operator: Exists}]
  containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100m}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: plain}
spec:
  completions: 2
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: suspended}
spec:
  suspend: true
  template:
    metadata: {labels: {app: batch}}
    spec:
      restartPolicy: Never
      nodeSelector: {pool: batch}
      tolerations: [{key: spot, operator: Exists}]
      containers: [{name: app, image: "app:1"}]
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1}
revision: 1
data: {spec: {replicas: 1}}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.9}
spec: {parentRef: {group: example.com, resource: gateways, name: main, namespace: default}}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec:
  drivers: [{name: disk.csi.example.com, nodeID: i-1, topologyKeys: [zone], allocatable: {count: 8}}]
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: zone-a}
storageClassName: fast
nodeTopology: {matchLabels: {zone: a}}
capacity: 1Ti
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: disk}
spec: {attacher: disk.csi.example.com, nodeName: node-1, source: {persistentVolumeName: disk}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu}
spec:
  devices:
    requests: [{name: one, exactly: {deviceClassName: gpu.example.com}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpus}
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices: [{name: gpu-0}]
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: client}
spec:
  signerName: example.com/clients
  usages: [client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBSGZ6Y1lUQnVXK1VYTm11V3l3LwptYnY0NWx3K0VJWlg3VkxLWFZpNjUyVHpvQUF3QlFZREsyVndBMEVBdVZkU3BYVmJtK1o1d1VPMlQ1aTZOdzFYCllQVUxNZm5Cdjc1NVVibHNhSmdWaWZLWjg4U1BORWhxb2pQQ011alFlcHliTVhBemlVWkdNMmVWVE9jUUFnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
---
apiVersion: example.com/v1
kind: Disk
metadata: {name: first}
spec: {zone: a, size: 10, tier: cold, parts: [{name: boot, format: ext4}]}
