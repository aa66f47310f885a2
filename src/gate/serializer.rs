//! A serde serialiser that cleans each string on its way to another serialiser.

use super::Gate;
use serde::ser::{self, Serialize, Serializer};

/// A value, a serialiser or one of its compound states, behind the gate.
pub struct Gated<'a, T> {
    pub gate: &'a Gate,
    pub inner: T,
}

impl<T: Serialize + ?Sized> Serialize for Gated<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(Gated { gate: self.gate, inner: serializer })
    }
}

macro_rules! scalars {
    ($($method:ident($($name:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($name: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($name),*)
        }
    )*};
}

macro_rules! compounds {
    ($($state:ident = $method:ident($($name:ident: $type:ty),*);)*) => {$(
        type $state = Gated<'a, S::$state>;

        fn $method(self, $($name: $type),*) -> Result<Self::$state, S::Error> {
            Ok(Gated { gate: self.gate, inner: self.inner.$method($($name),*)? })
        }
    )*};
}

impl<'a, S: Serializer> Serializer for Gated<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        self.inner.serialize_str(&self.gate.strip(text))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<S::Ok, S::Error> {
        match name {
            "Clean" | "Original" => self.inner.serialize_newtype_struct(name, value),
            _ => self.inner.serialize_newtype_struct(name, &self.gate.over(value)),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.inner.serialize_newtype_variant(name, index, variant, &self.gate.over(value))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.serialize_some(&self.gate.over(value))
    }

    fn serialize_bytes(self, _: &[u8]) -> Result<S::Ok, S::Error> {
        Err(ser::Error::custom("bytes pass the gate only as an Original"))
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }

    scalars! {
        serialize_bool(value: bool);
        serialize_char(value: char);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: &'static str);
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str);
    }

    compounds! {
        SerializeSeq = serialize_seq(length: Option<usize>);
        SerializeTuple = serialize_tuple(length: usize);
        SerializeTupleStruct = serialize_tuple_struct(name: &'static str, length: usize);
        SerializeTupleVariant = serialize_tuple_variant(name: &'static str, index: u32, variant: &'static str, length: usize);
        SerializeMap = serialize_map(length: Option<usize>);
        SerializeStruct = serialize_struct(name: &'static str, length: usize);
        SerializeStructVariant = serialize_struct_variant(name: &'static str, index: u32, variant: &'static str, length: usize);
    }
}

macro_rules! states {
    ($($state:ident { $($method:ident($($key:ident)?))* })*) => {$(
        impl<S: ser::$state> ser::$state for Gated<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), S::Error> {
                self.inner.$method($($key,)? &self.gate.over(value))
            })*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

states! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
