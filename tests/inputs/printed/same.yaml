apiVersion: v1
kind: Pod
metadata:
  name: till-1
  namespace: shop
  creationTimestamp: "2026-03-01T09:00:00Z"
  labels: {app: till, app.kubernetes.io/part-of: shop}
  annotations: {example.com/long: '{"a": 1}', example.com/short: "yes"}
  ownerReferences: [{kind: ReplicaSet, name: till-5d, controller: true}]
spec:
  priorityClassName: high
  serviceAccountName: till
  nodeName: w0
  initContainers: [{name: prepare, image: busybox}]
  containers:
  - name: app
    image: example.com/till:2
    ports: [{containerPort: 8080, protocol: TCP}, {containerPort: 53, protocol: UDP, hostPort: 5353}]
    command: [till]
    args: ["--mode: fast"]
    resources: {limits: {memory: 64Mi}, requests: {cpu: 100m}}
    livenessProbe: {httpGet: {scheme: HTTPS, port: web, path: "/healthz?full=1"}, initialDelaySeconds: 5, periodSeconds: 10}
    readinessProbe: {grpc: {port: 8080}, timeoutSeconds: 2, successThreshold: 1}
    startupProbe: {exec: {command: [cat, /tmp/up]}, failureThreshold: 30}
    envFrom: [{prefix: T_, configMapRef: {name: settings, optional: true}}]
    env:
    - {name: DB, value: "db:5432"}
    - {name: USER, valueFrom: {secretKeyRef: {name: login, key: user}}}
    - {name: MODE, valueFrom: {configMapKeyRef: {name: scripts, key: mode, optional: true}}}
    - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
    volumeMounts: [{name: data, mountPath: /data}, {name: scripts, mountPath: /etc/run.sh, readOnly: true, subPath: run.sh}]
  volumes:
  - {name: data, persistentVolumeClaim: {claimName: data}}
  - {name: scripts, configMap: {name: scripts}}
  - {name: scratch, emptyDir: {}}
  - {name: token, projected: {sources: [{serviceAccountToken: {expirationSeconds: 3607}}, {configMap: {name: kube-root-ca.crt}}]}}
  nodeSelector: {disk: ssd}
  tolerations:
  - {key: node.kubernetes.io/not-ready, effect: NoExecute, operator: Exists, tolerationSeconds: 300}
  - {key: team, value: shop, effect: NoSchedule}
  topologySpreadConstraints:
  - {topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 1, labelSelector: {matchLabels: {app: till}}}
status:
  phase: Running
  hostIP: 192.0.2.10
  podIP: 10.1.0.7
  conditions: [{type: Initialized, status: "True"}, {type: Ready, status: "False"}]
  initContainerStatuses: [{name: prepare, ready: true, state: {terminated: {reason: Completed, exitCode: 0}}}]
  containerStatuses:
  - name: app
    ready: false
    restartCount: 9
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState:
      terminated:
        reason: OOMKilled
        message: "loading\nStatus: half done"
        exitCode: 137
        startedAt: "2026-03-01T11:58:00Z"
        finishedAt: "2026-03-01T11:58:02Z"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: scripts, namespace: shop}
data: {mode: fast}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
type: Opaque
data: {user: ""}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: till, namespace: shop, creationTimestamp: "2026-03-01T09:00:00Z"}
spec:
  replicas: 2
  selector: {matchLabels: {app: till}, matchExpressions: [{key: tier, operator: In, values: [a, b]}]}
  template:
    metadata: {labels: {app: till}}
    spec:
      containers: [{name: app, image: "example.com/till:2", livenessProbe: {tcpSocket: {port: 8080}}}]
      volumes: [{name: keys, secret: {secretName: login, optional: true}}]
status:
  replicas: 2
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions: [{type: Available, status: "False", reason: MinimumReplicasUnavailable}]
---
apiVersion: v1
kind: Service
metadata: {name: till, namespace: shop}
spec:
  selector: {app: till}
  type: NodePort
  clusterIP: 10.2.0.9
  ports: [{name: http, port: 80, protocol: TCP, targetPort: web, nodePort: 30080}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: till, namespace: shop}
subsets: [{notReadyAddresses: [{ip: 10.1.0.7}], ports: [{name: http, port: 8080, protocol: TCP}]}]
---
apiVersion: v1
kind: Node
metadata: {name: w0, labels: {node-role.kubernetes.io/worker: ""}}
spec: {unschedulable: true, taints: [{key: team, value: shop, effect: NoSchedule}]}
status:
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-03-01T08:00:00Z", reason: KubeletReady, message: all is well}
  addresses: [{type: InternalIP, address: 192.0.2.10}]
  allocatable: {cpu: "4"}
  nodeInfo: {osImage: Linux 9, kubeletVersion: v1.31.2}
  requested: {cpu: 100m, pods: 1}
  pods: [{namespace: shop, name: till-1}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, labels: {speed: high}}
spec:
  storageClassName: fast
  claimRef: {namespace: shop, name: data}
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  capacity: {storage: 1Gi}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]}}
  local: {path: /mnt/disk}
status: {phase: Released}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: small, namespace: shop}
status: {hard: {requests.cpu: "1"}, used: {requests.cpu: 100m}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds, namespace: shop}
spec:
  limits: [{type: Container, min: {memory: 4Mi}, max: {cpu: "2"}, defaultRequest: {cpu: 100m}, default: {cpu: "1"}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-web, namespace: shop}
spec:
  podSelector: {matchLabels: {app: till}}
  policyTypes: [Ingress]
  ingress:
  - {ports: [{port: 8080, protocol: TCP}], from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: web}}}]}
  - from: [{ipBlock: {cidr: 10.0.0.0/8}}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front, namespace: shop}
spec:
  ingressClassName: nginx
  rules: [{host: shop.example.com, http: {paths: [{path: /pay, backend: {service: {name: till, port: {number: 80}}}}]}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: keep-one, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: till}}}
status: {disruptionsAllowed: 0}
---
apiVersion: example.com/v1
kind: CashDrawer
metadata: {name: spare, namespace: shop, uid: 9f, creationTimestamp: "2026-03-01T09:00:00Z"}
spec: {coins: [small, large], providerID: p-1}
status:
  conditions:
  - {lastTransitionTime: "2026-03-01T09:00:00Z", message: "LockDegraded: stuck\nHingeDegraded: bent", status: "False", type: Ready}
  - {status: "True", type: Counted}
