//! What a row tells of its object.

use super::openshift;
use crate::object::Draft;
use crate::object::printed::age;
use crate::object::printed::columns::Cells;
use crate::object::printed::values::{addresses, parts};

/// The columns that hold one field as it is, as `COLUMN=path`.
fn plain_columns(kind: &str) -> &'static str {
    match kind {
        "Pod" => "IP=status.podIP,NODE=spec.nodeName,NOMINATED NODE=status.nominatedNodeName",
        "Node" => {
            "VERSION=status.nodeInfo.kubeletVersion,OS-IMAGE=status.nodeInfo.osImage,\
            KERNEL-VERSION=status.nodeInfo.kernelVersion,CONTAINER-RUNTIME=status.nodeInfo.containerRuntimeVersion"
        }
        "Deployment" | "ReplicaSet" | "ReplicationController" | "MachineSet" => {
            "DESIRED=spec.replicas,CURRENT=status.replicas,READY=status.readyReplicas,\
            UP-TO-DATE=status.updatedReplicas,AVAILABLE=status.availableReplicas"
        }
        "DaemonSet" => {
            "DESIRED=status.desiredNumberScheduled,CURRENT=status.currentNumberScheduled,READY=status.numberReady,\
            UP-TO-DATE=status.updatedNumberScheduled,AVAILABLE=status.numberAvailable"
        }
        "CronJob" => "SCHEDULE=spec.schedule",
        "Service" => "TYPE=spec.type,CLUSTER-IP=spec.clusterIP",
        "Ingress" => "CLASS=spec.ingressClassName",
        "Route" => "HOST/PORT=spec.host,PATH=spec.path",
        "PersistentVolumeClaim" => {
            "STATUS=status.phase,VOLUME=spec.volumeName,CAPACITY=status.capacity.storage,\
            STORAGECLASS=spec.storageClassName,VOLUMEMODE=spec.volumeMode"
        }
        "PersistentVolume" => {
            "STATUS=status.phase,CAPACITY=spec.capacity.storage,RECLAIM POLICY=spec.persistentVolumeReclaimPolicy,\
            STORAGECLASS=spec.storageClassName,VOLUMEMODE=spec.volumeMode,REASON=status.reason"
        }
        "StorageClass" => {
            "PROVISIONER=provisioner,RECLAIMPOLICY=reclaimPolicy,VOLUMEBINDINGMODE=volumeBindingMode,\
            ALLOWVOLUMEEXPANSION=allowVolumeExpansion"
        }
        "Secret" => "TYPE=type",
        "Namespace" => "STATUS=status.phase",
        "HorizontalPodAutoscaler" => {
            "MINPODS=spec.minReplicas,MAXPODS=spec.maxReplicas,REPLICAS=status.currentReplicas"
        }
        "PodDisruptionBudget" => {
            "MIN AVAILABLE=spec.minAvailable,MAX UNAVAILABLE=spec.maxUnavailable,\
            ALLOWED DISRUPTIONS=status.disruptionsAllowed"
        }
        "MachineConfigPool" => {
            "CONFIG=status.configuration.name,MACHINECOUNT=status.machineCount,\
            READYMACHINECOUNT=status.readyMachineCount,UPDATEDMACHINECOUNT=status.updatedMachineCount,\
            DEGRADEDMACHINECOUNT=status.degradedMachineCount"
        }
        "CertificateSigningRequest" => "SIGNERNAME=spec.signerName,REQUESTOR=spec.username",
        "Machine" => "PHASE=status.phase,NODE=status.nodeRef.name",
        "PriorityClass" => "VALUE=value,GLOBAL-DEFAULT=globalDefault",
        _ => "PHASE=status.phase",
    }
}

pub fn fill(kind: &str, cells: &Cells, line: u32, draft: &mut Draft) {
    draft.set_age("metadata.creationTimestamp", line, age::parse(cells.get("AGE")));
    draft.set_date("metadata.creationTimestamp", line, cells.get("CREATED AT"));
    draft.set_labels("metadata.labels", line, cells.get("LABELS"));
    for (column, path) in plain_columns(kind).split(',').filter_map(|pair| pair.split_once('=')) {
        draft.set(path, line, Some(cells.get(column)).filter(|cell| *cell != "N/A").unwrap_or(""));
    }
    for (column, cell) in cells.0.iter().filter(|(column, _)| !matches!(&**column, "NAMESPACE" | "NAME" | "LABELS")) {
        draft.at("status.columns", line).entry(column, line).put(cell);
    }
    match kind {
        "Pod" => pod(cells, line, draft),
        "Node" => node(cells, line, draft),
        "Deployment" | "StatefulSet" | "ReplicaSet" | "DaemonSet" | "Job" => workload(cells, line, draft),
        "CronJob" => _ = draft.set("spec.suspend", line, &cells.get("SUSPEND").to_lowercase()),
        "Service" => service(cells, line, draft),
        "Endpoints" => endpoints(cells, line, draft),
        "Ingress" => parts(cells.get("HOSTS"))
            .filter(|host| *host != "*")
            .for_each(|host| _ = draft.push("spec.rules", line).set("host", line, host)),
        "Route" => _ = draft.set("spec.to.name", line, cells.get("SERVICES").split(['(', ',']).next().unwrap_or("")),
        "PersistentVolumeClaim" => draft.set_access_modes("status.accessModes", line, cells.get("ACCESS MODES")),
        "PersistentVolume" => {
            draft.set_access_modes("spec.accessModes", line, cells.get("ACCESS MODES"));
            draft.set_halves(["spec.claimRef.namespace", "spec.claimRef.name"], line, cells.get("CLAIM"));
        }
        "StorageClass" if cells.get("NAME").ends_with("(default)") => {
            draft.set_labels("metadata.annotations", line, "storageclass.kubernetes.io/is-default-class=true");
        }
        "ResourceQuota" => {
            // `requests.cpu: 10/1, pods: 3/10`
            for usage in parts(cells.get("REQUEST")).chain(parts(cells.get("LIMIT"))) {
                if let Some((resource, (used, hard))) =
                    usage.split_once(": ").and_then(|(key, own)| Some((key, own.split_once('/')?)))
                {
                    draft.set_quota(line, resource, used, hard);
                }
            }
        }
        "HorizontalPodAutoscaler" => {
            draft.set_halves(["spec.scaleTargetRef.kind", "spec.scaleTargetRef.name"], line, cells.get("REFERENCE"));
        }
        "CertificateSigningRequest" => {
            for state in parts(cells.get("CONDITION")).filter(|state| *state != "Pending") {
                match state {
                    "Issued" => _ = draft.set("status.certificate", line, state),
                    _ => draft.add_condition(line, state, "True", ""),
                }
            }
        }
        "ClusterOperator" => openshift::operator(cells, line, draft),
        "ClusterVersion" => openshift::version(cells, line, draft),
        _ => {
            for condition in ["Ready", "Available", "Updated", "Updating", "Degraded"] {
                draft.add_condition(line, condition, cells.get(&condition.to_uppercase()), cells.get("MESSAGE|STATUS"));
            }
        }
    }
}

fn pod(cells: &Cells, line: u32, draft: &mut Draft) {
    let phase = match cells.get("STATUS") {
        "Running" => "Running",
        "Completed" => "Succeeded",
        "Evicted" => "Failed",
        "Pending" | "ContainerCreating" | "PodInitializing" | "SchedulingGated" => "Pending",
        _ => "",
    };
    draft.set("status.phase", line, phase);
}

fn node(cells: &Cells, line: u32, draft: &mut Draft) {
    let status = cells.get("STATUS");
    for role in parts(cells.get("ROLES")).filter(|_| cells.raw("LABELS").is_none()) {
        draft.at("metadata.labels", line).entry(&format!("node-role.kubernetes.io/{role}"), line).put("");
    }
    draft.set("spec.unschedulable", line, if status.contains("SchedulingDisabled") { "true" } else { "" });
    let ready = match status.split(',').next() {
        Some("Ready") => "True",
        Some("NotReady") => "False",
        _ => "Unknown",
    };
    draft.add_condition(line, "Ready", ready, "");
    for (kind, address) in [("InternalIP", cells.get("INTERNAL-IP")), ("ExternalIP", cells.get("EXTERNAL-IP"))] {
        if address.parse::<std::net::IpAddr>().is_ok() {
            draft.push("status.addresses", line).set("type", line, kind).set("address", line, address);
        }
    }
}

fn workload(cells: &Cells, line: u32, draft: &mut Draft) {
    draft.set_halves(["status.readyReplicas", "spec.replicas"], line, cells.get("READY"));
    draft.set_halves(
        ["status.succeeded", "spec.completions"],
        line,
        cells.get("COMPLETIONS").split(' ').next().unwrap_or(""),
    );
    if let status @ ("Complete" | "Failed") = cells.get("STATUS") {
        draft.add_condition(line, status, "True", "");
    }
    draft.set_selector("spec.selector", line, cells.get("SELECTOR"));
    draft.set_labels("spec.template.spec.nodeSelector", line, cells.get("NODE SELECTOR"));
    for (name, image) in parts(cells.get("CONTAINERS")).zip(parts(cells.get("IMAGES"))) {
        draft.push("spec.template.spec.containers", line).set("name", line, name).set("image", line, image);
    }
}

fn service(cells: &Cells, line: u32, draft: &mut Draft) {
    draft.set_labels("spec.selector", line, cells.get("SELECTOR"));
    if cells.get("TYPE") == "ExternalName" {
        draft.set("spec.externalName", line, cells.get("EXTERNAL-IP"));
    }
    // `80:30080/TCP`
    for (ports, protocol) in parts(cells.get("PORT(S)")).filter_map(|port| port.split_once('/')) {
        let (port, on_node) = ports.split_once(':').unwrap_or((ports, ""));
        draft
            .push("spec.ports", line)
            .set("port", line, port)
            .set("nodePort", line, on_node)
            .set("protocol", line, protocol);
    }
}

fn endpoints(cells: &Cells, line: u32, draft: &mut Draft) {
    for address in addresses(cells.get("ENDPOINTS")) {
        let (ip, port) = address.rsplit_once(':').unwrap_or((address, ""));
        let subset = draft.push("subsets", line);
        subset.push("addresses", line).set("ip", line, ip.trim_matches(['[', ']']));
        if !port.is_empty() {
            subset.push("ports", line).set("port", line, port);
        }
    }
}
