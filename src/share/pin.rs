//! Pinned lines. Each is one `pin` in a link: the line's number, a colon and its path, and then a newline and a note.

use super::link::Link;
use crate::store::Spot;

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub spot: Spot,
    pub note: String,
}

impl Pin {
    fn parse(value: &str) -> Option<Pin> {
        let (place, note) = value.split_once('\n').unwrap_or((value, ""));
        let (line, path) = place.split_once(':')?;
        Some(Pin { spot: Spot { path: path.to_owned(), line: line.parse().ok()? }, note: note.to_owned() })
    }

    fn value(&self) -> String {
        format!("{}:{}\n{}", self.spot.line, self.spot.path, self.note).trim_end_matches('\n').to_owned()
    }
}

impl Link {
    pub fn pins(&self) -> Vec<Pin> {
        self.all("pin").filter_map(Pin::parse).collect()
    }

    /// With the line pinned under this note or, with none, no longer pinned.
    pub fn pinning(&self, spot: &Spot, note: Option<&str>) -> Link {
        let mut pins = self.pins();
        let place =
            pins.iter().position(|pin| pin.spot == *spot).map_or(pins.len()..pins.len(), |index| index..index + 1);
        pins.splice(place, note.map(|note| Pin { spot: spot.clone(), note: note.to_owned() }));
        pins.iter().fold(self.without("pin"), |link, pin| link.toggling("pin", &pin.value()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_keeps_its_note_through_a_link() {
        let spot = Spot { path: "a/b:c.log".to_owned(), line: 7 };
        let link = Link::default().pinning(&spot, Some("")).pinning(&spot, Some("first: it & more"));
        assert_eq!(link.to_string(), "#pin=7:a/b:c.log%0Afirst:%20it%20%26%20more");
        assert_eq!(
            Link::parse(&link.to_string()).pins(),
            [Pin { spot: spot.clone(), note: "first: it & more".to_owned() }]
        );
        assert_eq!(link.pinning(&spot, None), Link::default());
    }
}
