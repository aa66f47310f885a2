//! Which names of fields, variables and flags announce a secret.

use super::super::Kind;
use super::{is_among, values};
use std::sync::LazyLock;

/// How much a name says about its value. The less it says, the more the value must look like a secret.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Certainty {
    /// `key`, which is mostly that of a map or a label.
    Faint,
    /// `secret` and `token`, which as often name an object or end a sentence.
    Vague,
    Likely,
    Certain,
}

impl Certainty {
    pub fn admits(self, value: &[u8]) -> bool {
        match self {
            Certainty::Faint => values::is_generated(value),
            Certainty::Vague => values::is_unlike_words(value),
            Certainty::Likely => {
                value.len() >= 4
                    && !is_among(value, "password secret")
                    && !values::is_name(value)
                    && !values::is_bookkeeping(value)
                    && values::is_value(value)
            }
            Certainty::Certain => values::is_value(value),
        }
    }
}

/// Endings of names, in lower case and without separators. The first that fits decides.
const ENDINGS: [(&str, Kind, Certainty); 10] = [
    ("dockerconfigjson dockercfg", Kind::PullSecret, Certainty::Vague),
    ("clientkeydata tlskey privatekey privkey privatekeydata", Kind::PrivateKey, Certainty::Vague),
    (
        "password passwd passphrase passcode bindpw rootpw authpass requirepass masterauth storepass keypass sshpass \
         authtok dbpass passin passout bindcredential bindcredentials presharedkey",
        Kind::Password,
        Certainty::Certain,
    ),
    ("passwordhash", Kind::PasswordHash, Certainty::Vague),
    (
        "secretkey secretaccesskey accountkey aadclientsecret sessiontoken sharedaccesskey",
        Kind::CloudKey,
        Certainty::Likely,
    ),
    ("accesskey storagekey", Kind::CloudKey, Certainty::Vague),
    (
        "clientsecret httpsecret cookiesecret sessionsecret appsecret apisecret sharedsecret jwtsecret credentialsecret \
         accesstoken authtoken refreshtoken bearertoken apitoken privatetoken apikey",
        Kind::Token,
        Certainty::Likely,
    ),
    (
        "secret token routingkey servicekey integrationkey licensekey encryptionkey signingkey masterkey sharedkey \
         authkey appkey clientkey subscriptionkey activationkey adminkey certificatekey userkey unsealkey secretkeybase \
         secretid snmpcommunity communitystring credential credentials authorization sessid jsessionid",
        Kind::Token,
        Certainty::Vague,
    ),
    ("pass pwd pw psk", Kind::Password, Certainty::Faint),
    ("key auth creds cookie session sessionid", Kind::Token, Certainty::Faint),
];

/// Words that make a name one of something public, or of a fact about the secret.
const HARMLESS: &str = "public pub nopasswd continue next page idempotency cache sandbox websocket";
/// Words that may follow the telling one: `DB_PASSWORD_PROD`, `tokenValue`.
const SUFFIXES: &str = "value string text plain raw data b base enc encoded encrypted confirm confirmation new old prod \
    production dev test stage staging admin root db";

pub fn classify(name: &[u8]) -> Option<(Kind, Certainty)> {
    let words = words(name);
    by_ending(&words).filter(|_| !words.iter().any(|word| is_among(word, HARMLESS)))
}

fn by_ending(mut words: &[&[u8]]) -> Option<(Kind, Certainty)> {
    static EACH_ENDING: LazyLock<Vec<(&str, Kind, Certainty)>> = LazyLock::new(|| {
        let each = ENDINGS.map(|(endings, kind, certainty)| endings.split(' ').map(move |own| (own, kind, certainty)));
        each.into_iter().flatten().collect()
    });
    loop {
        let (last, joined) = (*words.last()?, words.concat().to_ascii_lowercase());
        // A short ending must be a word of its own: `DB_PASS`, but not `bypass`.
        if is_among(last, "pass pwd pw psk") {
            let is_sure = words.len() > 1 && !is_among(words[words.len() - 2], "first second last next by to");
            return Some((Kind::Password, if is_sure { Certainty::Certain } else { Certainty::Vague }));
        }
        let fits = |ending: &[u8]| joined.last() == ending.last() && joined.ends_with(ending);
        if let Some(&(_, kind, certainty)) = EACH_ENDING.iter().find(|(ending, ..)| fits(ending.as_bytes())) {
            return Some((kind, certainty));
        }
        words = words.split_last().filter(|_| is_among(last, SUFFIXES))?.1;
    }
}

/// The words of a name in camel, snake or kebab case.
fn words(name: &[u8]) -> Vec<&[u8]> {
    let parts = name.split(|byte| !byte.is_ascii_alphabetic());
    parts.flat_map(|part| part.chunk_by(|one, next| one.is_ascii_uppercase() || next.is_ascii_lowercase())).collect()
}
