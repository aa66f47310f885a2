//! A long list of pods, as a must-gather has them.

const POD: &str = r#"- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      example.com/networks: |-
        {"default":{"ips":["10.128.0.NUMBER"],"token":""}}
    creationTimestamp: "2024-03-12T09:00:00Z"
    labels:
      app: shop
    managedFields:
    - fieldsV1:
        f:spec: {}
      manager: kubelet
    name: shop-NUMBER
    namespace: shop
    ownerReferences:
    - kind: ReplicaSet
      name: shop
  spec:
    containers:
    - args:
      - --tls-key-file=/etc/tls/tls.key
      image: images.example.com/shop:1
      name: shop
    nodeName: worker-0
    volumes:
    - name: tls
      secret:
        secretName: shop-tls
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2024-03-12T09:00:10Z"
      message: 'A message that is long enough: it goes on
        in the next line'
      status: "True"
      type: Ready
    containerStatuses:
    - lastState: {}
      name: shop
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2024-03-12T09:00:05Z"
    phase: Running
"#;

pub fn pod_list() -> String {
    let pods: String = (0..600).map(|number| POD.replace("NUMBER", &number.to_string())).collect();
    format!("apiVersion: v1\nitems:\n{pods}kind: PodList\n")
}
