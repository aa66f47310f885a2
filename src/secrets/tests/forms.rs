//! Ways to write a secret, with `§` in its place, and texts that only resemble them.

use super::*;

const COMMANDS: &[&str] = &[
    "oc login -u developer -p § https://api.example.com:6443",
    "oc login --token § --server api.example.com",
    "kubectl create secret generic db --from-literal=user=shop --from-literal=phrase=§",
    "oc create secret generic db --from-literal 'pin=§'",
    "oc create secret docker-registry r --docker-password=§ --docker-username=ann",
    "podman login -u ann -p '§' r.example.com",
    r#"running "/usr/bin/docker login -p=§ r.example.com" failed"#,
    "buildah push --creds ann:§ app",
    "skopeo copy --dest-creds=ann:§ dir:a docker://b",
    "helm registry login r.example.com -u ann -p §",
    "echo § | podman login --password-stdin r.example.com",
    "echo 'core:§' | sudo chpasswd",
    "curl -sku ann:§ https://example.com",
    r#"curl --user "ann:§" https://example.com"#,
    "curl -k \\\n  -u ann:§ \\\n  https://example.com",
    "wget --http-password § example.com",
    "mysqldump -h db -p§ shop",
    "mysql -p'§' shop",
    "PGPASSWORD=§ psql -p 5432",
    "mongosh -u ann -p § shop",
    "redis-cli -p 6379 -a § ping",
    "sqlcmd -U sa -P §",
    "sqlplus ann/§@orcl",
    "ipmitool -p 623 -U ADMIN -P § sel list",
    "racadm -r bmc -u root -p § getsysinfo",
    "govc about -u ann:§@vc.example.com",
    "sshpass -p § ssh -p 22 core@node",
    "htpasswd -c -B -b users.htpasswd ann §",
    "htpasswd -nbB ann §",
    "ldapsearch -x -D cn=admin -w § -b dc=example",
    "openssl pkcs12 -export -passout pass:§",
    "openssl pkcs12 -password pass:§ -in a.p12",
    "keytool -list -storepass § -keystore a.jks",
    "etcdctl --user root:§ member list",
    "az login --service-principal -u app -p § --tenant t",
    "aws configure set aws_secret_access_key §",
    "openstack --os-password § server list",
    "subscription-manager register --org 1 --activationkey §",
    "smbclient -U ann%§ //files/share",
    "snmpwalk -v2c -c § switch",
    "rabbitmqctl add_user ann §",
    "java -Djavax.net.ssl.trustStorePassword=§ -jar a.jar",
    "CREATE USER ann IDENTIFIED BY '§';",
    "ALTER ROLE ann WITH PASSWORD '§';",
];

const ARRAYS: &[&str] = &[
    r#"["tool","--password","§"]"#,
    r#"[]string{"oc", "login", "-p", "§"}"#,
    "['ipmitool', '-U', 'root', '-P', '§']",
    "[u'curl', u'-u', u'ann:§']",
    "Args:[tool --api-key § --verbose]",
    "Command:[redis-cli -a §],Args:[]",
    r#"{"command":["mysql"],"args":["-uroot","-p§"]}"#,
    "args:\n- --password\n- §\n- --verbose",
    "command:\n  - sshpass\n  - -p\n  - \"§\"",
    "[\n  \"--client-secret\",\n  \"§\"\n]",
];

const PAIRS: &[&str] = &[
    "EnvVar{Name:ADMIN_PASSWORD,Value:§,ValueFrom:nil,}",
    "{Name:API_TOKEN Value:§ ValueFrom:<nil>}",
    r#"v1.EnvVar{Name:"DB_PASS", Value:"§", ValueFrom:(*v1.EnvVarSource)(nil)}"#,
    "[{DB_PASSWORD § nil}]",
    "&Config{User:ann,Password:§,Host:db}",
    "map[password:§ user:ann]",
    "map[X-Auth-Token:[§]]",
    r#"{"name":"SMTP_PASSWORD","value":"§"}"#,
    r#"{"value":"§","name":"SMTP_PASSWORD"}"#,
    r#"{"ParameterKey":"DBPassword","ParameterValue":"§"}"#,
    "- value: §\n  name: DB_PASSWORD",
    "- name: JWT_SECRET\n  value: '§'",
    "password: |\n  §",
    "{u'redfish_password': u'§'}",
    "connect(user='ann', passwd='§')",
    "('password', '§')",
    "os.environ['DB_PASSWORD'] = '§'",
    ":password => \"§\"",
    "<password>§</password>",
    "<Password><![CDATA[§]]></Password>",
    r#"<property name="db.password" value="§"/>"#,
    r#"<entry key="password">§</entry>"#,
    "<name>fs.secret.key</name><value>§</value>",
    "admin_password = §",
    "ldap_default_authtok = §",
    r#"client_secret = "§""#,
    "      DB_PASSWORD:  §",
    "DB_PASSWORD_PROD=§",
    "bindpw §",
    "adminPw: §",
    "snmp_community=§",
    "requirepass §",
    "machine example.com login ann password §",
    "the password is §.",
    "service_key: §",
    "key = §",
    "X-Api-Key: §",
    "PRIVATE-TOKEN: §",
    "Authorization: Token §",
    r#""Authorization":["Bearer §"]"#,
    "GET /login?user=ann&password=§&next=home",
    "GET /maps?key=§&zoom=2",
    "mount -o username=ann,pass=§,vers=3",
];

const URLS: &[&str] = &[
    "https://ann@corp.example:§@vc.example.com/sdk",
    "postgres://ann:§@db/shop?owner=x",
    "redis://:§@cache:6379/0",
    "mongodb://ann:§@a.example.com:27017,b.example.com:27017/shop",
    "https://x-access-token:§@example.com/a.git",
    "https://§§@example.com/a.git",
    "https://§§:x-oauth-basic@example.com/a.git",
    "https_proxy=ann:§@proxy:3128",
    "dial ann:§@tcp(db:3306)/shop",
    "jdbc:oracle:thin:ann/§@//db:1521/shop",
    "jdbc:sqlserver://db;user=ann;password=§;encrypt=true",
    "Server=db;Uid=ann;Pwd=§;Initial Catalog=shop",
    "Driver=x;PWD={§};",
    "AccountName=a;AccountKey=§;EndpointSuffix=example.net",
    "Cookie: lang=en; sid=§",
    "Set-Cookie: _oauth_proxy=§; Path=/long/enough; HttpOnly",
    r#"Cookie: vmware_soap_session="§""#,
    "curl -k -b 'sid=§' example.com",
    "https://hooks.slack.com/services/T01/B01/§",
    "https://discord.com/api/webhooks/123/§",
    "https://corp.webhook.office.com/webhookb2/§",
    "https://chat.example.com/hooks/§§",
    "/buildconfigs/app/webhooks/§/generic",
];

const NO_SECRETS: &[&str] = &[
    "mkdir -p /var/lib/etcd",
    "ssh -p 22 core@node",
    "sshpass -f file ssh -p 2222 core@node",
    "podman run -p 8080:80 -u 1000:1000 app",
    "oc logs -p etcd-0",
    r#"oc patch secret a -p '{"a":1}'"#,
    "oc login example.com && mkdir -p work",
    "oc create configmap a --from-literal=mode=strict",
    "mysql -p shop",
    "psql -p 5432 -W shop",
    "curl -u ann example.com",
    "htpasswd -c users.htpasswd ann",
    "podman login --password-stdin r.example.com",
    "openssl rsa -passin env:PHRASE",
    "the --password flag is deprecated",
    "--token-file /run/token --password-file=pw1.txt",
    "invalid password for user ann",
    "Failed password for root from 10.0.0.1 port 22 ssh2",
    "password authentication failed",
    "failed to read password: EOF",
    "open /etc/passwd: read-only",
    "PasswordAuthentication no",
    "core ALL=(ALL) NOPASSWD: ALL",
    "--- PASS: TestLogin2 (0.01s)",
    "PWD=/root/work",
    "password: ***HIDDEN***",
    r#"{"name":"DB_PASSWORD","value":"***HIDDEN***"}"#,
    "password=<redacted>",
    "--password=$(DB_PASSWORD)",
    "mysql -p$PASSWORD",
    "password: '{{ vault_password }}'",
    "password=%s",
    "password: ********",
    "https://ann:xxxxx@example.com",
    "https://ann:***@example.com",
    "client-key-data: DATA+OMITTED",
    "DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false",
    "EnvVar{Name:DB_PASSWORD,Value:,ValueFrom:&EnvVarSource{}}",
    "- name: MODE\n  value: strict99\n- name: DB_PASSWORD\n  valueFrom:",
    r#"["username","password","email"]"#,
    r#"secret "db2" not found"#,
    "secret: serving-cert-2",
    "key: node-role.kubernetes.io/master",
    "token_ttl=3600s",
    "cookie=0x5f3a9c21, duration=3s",
    "docker://r.example.com:5000/app@sha256:0a1b",
    "app:v1.2@sha256:0a1b",
    "ssh://git@example.com:22/a.git",
    "git@example.com:team/a.git",
    "mailto:ann2@example.com",
    "serviceAccount:ci-1@project.iam.example.com",
    "unit:getty@tty1.service",
    "event etcd-0.17a2b3c4d5e6f708 and router.17a2b3c4d5e6f708",
    r#"reason "IPv6DualStack" of "Ed25519" is "NotReady""#,
    "IPv4",
    r#"field "RunAsNonRoot" is set"#,
    "oc login -u kubeadmin -p PASSWORD",
    "http://web:8080/users/ann@example.com",
    r#"{"memory":"16390204Ki","limit":"10Gi","le":"+Inf","path":"/dev/ttyS0"}"#,
    r#"fieldsType="FieldsV1""#,
    r#"object-"ns"/"cookie-secret": watch of *v1.Secret ended"#,
    "private_key = $dir/private/ca.pem",
    r#"--initial-cluster-token "etcd-${UUID}""#,
    "Type= Name= ok",
];

fn forms() -> impl Iterator<Item = &'static str> {
    [COMMANDS, ARRAYS, PAIRS, URLS].concat().into_iter()
}

/// The texts in which the finds are not exactly the secret, with what was found.
fn misread(form: &str, secret: &str) -> Vec<String> {
    let escapes: [fn(&str) -> String; 3] = [str::to_owned, json, percent];
    let misread = escapes.into_iter().filter_map(|escape| {
        let text = escape(&form.replace('§', secret));
        let found: Vec<_> = secret_ranges(&text).into_iter().map(|range| &text[range]).collect();
        let is_right = found == [escape(&secret.repeat(form.matches('§').count()))] && kinds_in_block(&text).len() == 1;
        (!is_right).then(|| format!("{text} gives {found:?}"))
    });
    misread.collect()
}

#[test]
fn each_form_gives_exactly_its_secret_and_is_listed() {
    let wrong: Vec<_> = forms().flat_map(|form| misread(form, "Hn4tRw8kYc3pB")).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn passwords_may_be_plain_words_or_hold_punctuation() {
    let forms = [
        "oc login -p § api",
        "password=§ failed",
        "http://ann:§@proxy.example.com/a@b",
        "Name:A_PWD,Value:§,ValueFrom:nil",
    ];
    let secrets = ["swordfish", "p@ss/w0rd!", "a#b$c&d", "gr\u{fc}n-42"];
    let wrong: Vec<_> = forms.iter().flat_map(|form| secrets.iter().flat_map(|secret| misread(form, secret))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn tokens_are_known_by_their_shape() {
    let prefixes =
        "ghp_ github_pat_ glpat- xoxb-1 sk_live_ sk-proj- npm_ hf_ hvs. dckr_pat_ ya29. GOCSPX- glsa_ {SSHA}";
    let mut tokens: Vec<_> = prefixes.split(' ').map(|prefix| format!("{prefix}{}", "a1".repeat(18))).collect();
    tokens.extend([format!("AIza{}", "b".repeat(35)), format!("k3x9ab.{}", "z7".repeat(8))]);
    let wrong: Vec<_> = tokens.iter().flat_map(|token| misread("rejected § today", token)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn placeholders_are_no_secrets_in_any_form() {
    let placeholders = ["***HIDDEN***", "<redacted>", "$(VAR)", "${VAR}", "[password removed]", "[token removed]"];
    let texts = forms().flat_map(|form| placeholders.map(|own| form.replace("§§", "§").replace('§', own)));
    let wrong: Vec<_> = texts.filter(|text| !find(text).is_empty()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn ordinary_text_stays() {
    let texts = NO_SECRETS.iter().flat_map(|text| [text.to_string(), json(text)]);
    let wrong: Vec<_> = texts.filter(|text| !find(text).is_empty()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_last_line_of_a_key_goes_at_any_length() {
    for bytes in 1..48 {
        let lines: Vec<_> = (0..100).map(|seed| random(seed, bytes)).collect();
        for line in &lines {
            let whole = [Secret { range: 0..line.len(), kind: Kind::Opaque }];
            assert_eq!(find_after(&random(1, 48), line), whole, "{line}");
            let log = format!(
                "1.5Z -----BEGIN {}-----\n1.6Z {}\n1.7Z {line}\n1.8Z so it stops",
                "PRIVATE KEY",
                random(1, 48)
            );
            assert_eq!(secret_ranges(&log).pop().map(|range| &log[range]), Some(line.as_str()));
        }
        // With nothing around it, a short line may by chance read as a word.
        let least = if bytes < 9 { 50 } else { 90 };
        for form in ["§", "its log ends with \"§\", then it exits"] {
            let is_found =
                |line: &&String| secret_ranges(&form.replace('§', line)).iter().any(|own| own.len() == line.len());
            let found = lines.iter().filter(is_found).count();
            assert!(found >= least, "{found} of 100 lines of {bytes} bytes in {form}");
        }
    }
}

#[test]
fn a_form_that_is_cut_anywhere_gives_ranges_within_it() {
    for text in forms().map(|form| form.replace('§', "Hn4t")) {
        for part in (0..text.len()).flat_map(|cut| [&text[..cut], &text[cut..]]) {
            assert!(secret_ranges(part).into_iter().all(|range| part.get(range).is_some_and(|own| !own.is_empty())));
        }
    }
}
