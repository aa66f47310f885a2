//! A container's spec and status.

use crate::object::Draft;
use crate::object::printed::line::Field;
use crate::object::printed::values::parts;

pub fn spec(own: Field, draft: &mut Draft) {
    draft.set("name", own.line, own.key).copy(own, &[("Image", "image")]);
    for (key, path) in [("Command", "command"), ("Args", "args")] {
        own.get(key).values().for_each(|(line, word)| draft.push(path, line).put(word));
    }
    ports(own.get("Port|Ports"), own.get("Host Port|Host Ports"), draft);
    draft.copy_map("resources.limits", own.get("Limits"));
    draft.copy_map("resources.requests", own.get("Requests"));
    for (key, path) in [("Liveness", "livenessProbe"), ("Readiness", "readinessProbe"), ("Startup", "startupProbe")] {
        let field = own.get(key);
        if field.exists() {
            probe(&field.whole(), field.line, draft.at(path, field.line));
        }
    }
    for (line, text) in own.get("Environment Variables from").values() {
        variables_from(text, line, draft);
    }
    for variable in own.get("Environment|Environment Variables").fields().filter(|field| !field.key.is_empty()) {
        self::variable(variable, draft.push("env", variable.line));
    }
    own.get("Mounts|Volume Mounts").values().for_each(|(line, text)| _ = mount(text, line, draft));
}

/// `80/TCP, 443/TCP (https)`
fn ports(ports: Field, on_host: Field, draft: &mut Draft) {
    let mut host_ports = parts(on_host.value).map(|port| port.split('/').next().filter(|port| *port != "0"));
    for port in parts(ports.value) {
        let (line, mut words) = (ports.line, port.split(['/', ' ', '(', ')']).filter(|word| !word.is_empty()));
        let port = draft.push("ports", line);
        ["containerPort", "protocol", "name"]
            .iter()
            .for_each(|key| _ = port.set(key, line, words.next().unwrap_or("")));
        port.set("hostPort", on_host.line, host_ports.next().flatten().unwrap_or(""));
    }
}

/// `http-get http://:8080/healthz delay=0s timeout=1s period=10s #success=1 #failure=3`
fn probe(text: &str, line: u32, draft: &mut Draft) {
    let (action, timings) = text.split_at(text.rfind(" delay=").unwrap_or(text.len()));
    match action.trim_end().split_once(' ').unwrap_or_default() {
        ("http-get", url) => {
            let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
            let (server, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (host, port) = server.rsplit_once(':').unwrap_or((server, ""));
            // The path is printed as a URL's, so its query is escaped.
            let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
            let get = draft.at("httpGet", line).set("scheme", line, &scheme.to_uppercase());
            get.set("host", line, host).set("port", line, port).set("path", line, &path);
        }
        ("tcp-socket", server) => {
            let (host, port) = server.rsplit_once(':').unwrap_or(("", server));
            draft.at("tcpSocket", line).set("host", line, host).set("port", line, port);
        }
        ("grpc", server) => {
            let (port, service) = server.split_once(' ').unwrap_or((server, ""));
            draft.at("grpc", line).set("port", line, port.trim_start_matches("<pod>:")).set("service", line, service);
        }
        ("exec", command) => {
            let words = command.strip_prefix('[').and_then(|words| words.strip_suffix(']')).unwrap_or(command);
            draft.set_each("exec.command", line, words.split_whitespace());
        }
        _ => {}
    }
    for (name, value) in timings.split(' ').filter_map(|timing| timing.split_once('=')) {
        let key = match name {
            "delay" if value != "0s" => "initialDelaySeconds",
            "timeout" => "timeoutSeconds",
            "period" => "periodSeconds",
            "#success" | "successThreshold" => "successThreshold",
            "#failure" | "failureThreshold" => "failureThreshold",
            _ => continue,
        };
        draft.set(key, line, value.trim_end_matches('s'));
    }
}

fn optional(text: &str) -> &'static str {
    if text.ends_with("Optional: true") { "true" } else { "" }
}

/// `name  ConfigMap with prefix 'P_'  Optional: false`
fn variables_from(text: &str, line: u32, draft: &mut Draft) {
    let (name, key) = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [name, "ConfigMap", ..] => (name, "configMapRef"),
        [name, "Secret", ..] => (name, "secretRef"),
        _ => return,
    };
    let source = draft.push("envFrom", line).set("prefix", line, text.split('\'').nth(1).unwrap_or(""));
    source.at(key, line).set("name", line, name).set("optional", line, optional(text));
}

fn variable(field: Field, draft: &mut Draft) {
    let (line, value) = (field.line, field.value);
    draft.set("name", line, field.key);
    let source = value.strip_suffix(')').and_then(|value| value.rsplit_once('(')).map_or("", |(_, source)| source);
    if let ["<set to the key ", key, place, name, _] = value.split('\'').collect::<Vec<_>>()[..] {
        let path = if place.contains("secret") { "valueFrom.secretKeyRef" } else { "valueFrom.configMapKeyRef" };
        draft.at(path, line).set("name", line, name).set("key", line, key).set("optional", line, optional(value));
    } else if let Some(path) = source.strip_prefix("v1:") {
        draft.at("valueFrom.fieldRef", line).set("apiVersion", line, "v1").set("fieldPath", line, path);
    } else if source.starts_with("limits.") || source.starts_with("requests.") {
        draft.set("valueFrom.resourceFieldRef.resource", line, source);
    } else {
        draft.set("value", line, &field.whole());
    }
}

/// `/etc/app from config (ro,path="app.conf")`
fn mount(text: &str, line: u32, draft: &mut Draft) -> Option<()> {
    let (path, rest) = text.rsplit_once(" from ")?;
    let (name, flags) = rest.split_once(" (")?;
    let mount = draft.push("volumeMounts", line).set("mountPath", line, path).set("name", line, name);
    mount.set("readOnly", line, if flags.starts_with("ro") { "true" } else { "" });
    mount.set("subPath", line, flags.split('"').nth(1).unwrap_or(""));
    Some(())
}

pub fn status(own: Field, draft: &mut Draft) {
    let paths = [
        ("Container ID", "containerID"),
        ("Image", "image"),
        ("Image ID", "imageID"),
        ("Ready", "ready"),
        ("Restart Count", "restartCount"),
    ];
    draft.set("name", own.line, own.key).copy(own, &paths);
    // A container is ready only after it has started.
    if own.get("Ready").value == "True" && own.get("State").value == "Running" {
        draft.set("started", own.get("Ready").line, "true");
    }
    for (field, path) in [(own.get("State"), "state"), (own.get("Last State"), "lastState")] {
        if matches!(field.value, "Running" | "Waiting" | "Terminated") {
            let state = draft.at(path, field.line).entry(&field.value.to_lowercase(), field.line);
            state.copy(field, &[("Reason", "reason"), ("Exit Code", "exitCode"), ("Signal", "signal")]);
            state.set("message", field.get("Message").line, &field.get("Message").whole());
            state.copy_date("startedAt", field.get("Started"));
            state.copy_date("finishedAt", field.get("Finished"));
        }
    }
}
