//! Why a workload is down, from what people save of it.

use crate::read::{analyze, assert_gap, files, row};
use serde_json::{Value, json};

fn first_cause(texts: &[(&str, &str)]) -> String {
    row(&analyze(files(texts))["findings"][0], "role title")
}

fn waiting_for_image(image: &str, message: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "cart", "namespace": "shop"},
        "spec": {"nodeName": "n1", "containers": [{"name": "cart", "image": image}]},
        "status": {"phase": "Pending", "containerStatuses": [
            {"name": "cart", "state": {"waiting": {"reason": "ErrImagePull", "message": message}}},
        ]},
    })
}

#[test]
fn yaml_json_and_a_description_give_one_cause() {
    let yaml = "apiVersion: v1
kind: Pod
metadata:
  name: cart
  namespace: shop
spec:
  nodeName: n1
  containers:
  - name: cart
    image: images.lab.example/cart:v9
status:
  phase: Pending
  containerStatuses:
  - name: cart
    state:
      waiting:
        reason: ErrImagePull
        message: 'images.lab.example/cart:v9: not found'
";
    let indented: String = yaml.lines().map(|line| format!("    {line}\n")).collect();
    assert_eq!(first_cause(&[("pod.yaml", &indented)]), first_cause(&[("pod.yaml", yaml)]));
    let described = "Name:         cart
Namespace:    shop
Node:         n1/192.0.2.1
Status:       Pending
Containers:
  cart:
    Image:          images.lab.example/cart:v9
    State:          Waiting
      Reason:       ErrImagePull
    Ready:          False
    Restart Count:  0
QoS Class:    BestEffort
Events:
  Type     Reason  Age  From     Message
  ----     ------  ---  ----     -------
  Warning  Failed  14s  kubelet  images.lab.example/cart:v9: not found
";
    let json =
        format!("{:#}", waiting_for_image("images.lab.example/cart:v9", "images.lab.example/cart:v9: not found"));
    for saved in [("a.yaml", yaml), ("a.json", &json), ("a.txt", described)] {
        let expected = "cause cart cannot pull image cart:v9: that name or tag does not exist in images.lab.example";
        assert_eq!(first_cause(&[saved]), expected, "{}", saved.0);
    }
}

#[test]
fn a_failed_pull_blames_the_login_or_the_registry() {
    for (error, reason) in [
        (
            "failed to authorize: 401 Unauthorized",
            "lab.example denied access; it needs a pull secret, or the name is wrong",
        ),
        (
            "dial tcp: lookup lab.example on 192.0.2.53:53: no such host",
            "the name of registry lab.example does not resolve",
        ),
        ("dial tcp 192.0.2.7:443: i/o timeout", "registry lab.example cannot be reached"),
    ] {
        let pod = waiting_for_image("lab.example/cart:v9", &format!("pulling lab.example/cart:v9: {error}"));
        assert_eq!(
            first_cause(&[("a.json", &format!("{pod:#}"))]),
            format!("cause cart cannot pull image cart:v9: {reason}")
        );
    }
}

#[test]
fn a_stopped_daemon_is_a_cause() {
    let status = "* kube-proxy.service - Kubernetes Proxy
     Loaded: loaded (/etc/systemd/system/kube-proxy.service; enabled)
     Active: inactive (dead) since Tue 2024-03-05 10:00:00 UTC; 2min ago

Mar 05 10:00:00 n1 systemd[1]: Stopped Kubernetes Proxy.
";
    assert_eq!(first_cause(&[("status.txt", status)]), "cause kube-proxy.service is stopped on n1");
}

#[test]
fn the_error_of_kubectl_logs_is_a_gap() {
    let pod = format!("{:#}", waiting_for_image("cart:v9", "cart:v9: not found"));
    let error = "Error from server (NotFound): pods \"cart\" not found\n";
    let answer = analyze(files(&[("a.json", &pod), ("cart.log", error)]));
    assert_gap(&answer, "kubectl could not fetch cart.log");
    assert!(!answer["findings"].to_string().contains("cart.log"), "{answer}");
}

#[test]
fn what_the_installer_said_on_an_earlier_day_is_over() {
    let log = r#"time="2024-03-05T10:00:00Z" level=info msg="Waiting up to 20m0s for the Kubernetes API at https://api.oak.lab.example:6443..."
time="2024-03-05T10:19:00Z" level=debug msg="Still waiting for the Kubernetes API: Get \"https://api.oak.lab.example:6443/version\": dial tcp: lookup api.oak.lab.example: no such host"
time="2024-03-08T09:00:00Z" level=debug msg="OpenShift Installer 4.15.2"
time="2024-03-08T09:00:00Z" level=fatal msg="reading the key: open id.pub: permission denied"
"#;
    let cause = first_cause(&[(".openshift_install.log", log)]);
    assert!(cause.starts_with("cause") && cause.contains("id.pub: permission denied"), "{cause}");
}

#[test]
fn a_selector_is_not_blamed_while_the_labels_of_some_pod_are_unknown() {
    let services = "NAME   TYPE        CLUSTER-IP   EXTERNAL-IP   PORT(S)   AGE   SELECTOR
cart   ClusterIP   10.96.0.9    <none>        80/TCP    1h    app=carts
";
    let labelled =
        "NAME     READY   STATUS    RESTARTS   AGE   LABELS\ncart-0   1/1     Running   0          1h    app=cart\n";
    let bare = "NAME     READY   STATUS    RESTARTS   AGE\ncart-1   1/1     Running   0          1h\n";
    let blames = |texts: &[(&str, &str)]| analyze(files(texts))["findings"].to_string().contains("selects app=carts");
    assert!(blames(&[("a.txt", services), ("b.txt", labelled)]));
    assert!(!blames(&[("a.txt", services), ("b.txt", labelled), ("c.txt", bare)]));
}
