//! Which files hold credentials.

pub use crate::search::{SecretPlace, Secrets};

use super::{Bundle, Query};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetSecrets;

impl Query for GetSecrets {
    type Reply = Secrets;
    const IS_BACKGROUND: bool = true;

    fn answer(&self, bundle: &Bundle) -> Secrets {
        crate::search::credentials(bundle)
    }

    fn is_partial(reply: &Secrets) -> bool {
        reply.progress < 1.0
    }
}
