//! Requests that compare this run with a passing one.

pub use crate::baseline::Profile;
pub use crate::compare::{Change, Comparison, Row, Section, Side, Topic};

use super::{Bundle, Query};
use crate::compare::{compare, profile};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetProfile;

impl Query for GetProfile {
    type Reply = Profile;

    fn answer(&self, bundle: &Bundle) -> Profile {
        profile(bundle)
    }

    fn is_partial(reply: &Profile) -> bool {
        reply.progress < 1.0
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GetComparison;

impl Query for GetComparison {
    /// Nothing, if there is no baseline.
    type Reply = Option<Comparison>;

    fn answer(&self, bundle: &Bundle) -> Option<Comparison> {
        bundle.choices.baseline.as_deref().map(|baseline| compare(&profile(bundle), baseline))
    }

    fn is_partial(reply: &Option<Comparison>) -> bool {
        reply.as_ref().is_some_and(|comparison| comparison.progress < 1.0)
    }
}
