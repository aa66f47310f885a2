//! Where a pod's volume or a PersistentVolume has its data.

use super::custom::camel_case;
use crate::object::Draft;
use crate::object::printed::line::Field;

pub fn source(own: Field, draft: &mut Draft) {
    let kind = own.get("Type");
    let key = match kind.value.split(' ').next().unwrap_or_default() {
        "" => return,
        "EphemeralVolume" => "ephemeral".to_owned(),
        "LocalVolume" => "local".to_owned(),
        "AWSElasticBlockStore" => "awsElasticBlockStore".to_owned(),
        "GCEPersistentDisk" => "gcePersistentDisk".to_owned(),
        name => camel_case(name),
    };
    let source = draft.entry(&key, kind.line);
    if key == "projected" {
        return projected(own, source);
    }
    for field in own.fields().filter(|field| !matches!(field.value, "" | "false") && field.line != kind.line) {
        let key = match field.key {
            "HostPathType" => "type".to_owned(),
            "FSType" => "fsType".to_owned(),
            key => camel_case(key),
        };
        source.entry(&key, field.line).put(field.value);
    }
}

fn projected(own: Field, draft: &mut Draft) {
    let mut fields = own.fields().peekable();
    while let Some(field) = fields.next() {
        let (key, inner) = match field.key {
            "ConfigMapName" => ("configMap", "name"),
            "SecretName" => ("secret", "name"),
            "TokenExpirationSeconds" => ("serviceAccountToken", "expirationSeconds"),
            "DownwardAPI" => ("downwardAPI", ""),
            _ => continue,
        };
        let source = draft.push("sources", field.line).at(key, field.line);
        source.set(inner, field.line, if inner.is_empty() { "" } else { field.value });
        // Some versions print the address of the flag, which is set only to make a source optional.
        if let Some(flag) = fields.next_if(|next| next.key.contains("Optional") && !matches!(next.value, "" | "false"))
        {
            source.set("optional", flag.line, "true");
        }
    }
}
