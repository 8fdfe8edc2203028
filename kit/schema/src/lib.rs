//! What plugins and the engine agree on: values, descriptors, the built-in components,
//! and the [`Guest`] and [`Host`] traits that mirror the WIT.
//!
//! ```
//! use tenon_schema::{Attribute, Value};
//!
//! let value = vec![Some(3_u8), None].to_value();
//! assert_eq!(value, Value::List(vec![Value::Int(3), Value::Null]));
//! ```

// The derives name this crate by path, also when it uses them itself.
extern crate self as tenon_schema;

mod asset;
mod attribute;
mod builtin;
mod catalog;
mod color;
mod condition;
mod contract;
mod curve;
mod descriptor;
mod entity;
mod excerpt;
mod flat;
mod geometry;
mod id_map;
mod input;
mod markers;
mod mirror;
mod occupants;
mod packed;
mod panel;
mod path;
mod shader_value;
mod shape;
mod space;
mod value;
mod wire;

pub use asset::{
    AssetRef, ClipRef, FileRef, FontRef, MaterialRef, ModelRef, PanoramaRef, PrefabRef, SceneRef,
    ShaderRef, SoundRef, TextureRef, category,
};
pub use attribute::{
    Attribute, ErasedField, FieldInfo, Packed, Reference, SaveVersion, Serialized, Shapes,
};
pub use builtin::*;
pub use catalog::{Catalog, CatalogError};
pub use color::Color;
pub use condition::{Condition, ConditionalField};
pub use contract::*;
pub use curve::*;
pub use descriptor::{
    Action, MenuItem, MenuRoot, MenuTarget, Role, Shelf, SourceLine, TypeDescriptor, Uncarried,
    label_of, label_or, owned,
};
pub use entity::{Entity, EntityRef};
pub use excerpt::{
    Cut, Excerpt, ExcerptReader, ExcerptRequest, ExcerptSource, Fields, PackedValue, PageRange,
};
pub use flat::{MalformedTree, ShapeNode, ValueNode};
pub use geometry::{Geometry, GeometryError};
pub use id_map::IdMap;
pub use input::{Control, Input, InputEvent, Key, Touch};
pub use markers::{Icon, Marker, MarkerShape, Markers};
pub use mirror::Changes;
pub use occupants::SlotIndex;
pub use packed::{PackError, count_values, pack_value, skip_value, unpack_state, unpack_value};
pub use panel::{Element, ElementNode, LayoutError, PanelButton};
pub use path::{Path, PathError, Step};
pub use shader_value::{ShaderParameters, ShaderValue};
pub use shape::{Body, Definition, Field, Hints, IntKind, Range, Shape, Variant};
pub use space::{Slot, Space, Stamp, Stamps};
pub use value::{MAX_DEPTH, MAX_STATE_DEPTH, Value};
pub use {bytemuck, glam};

/// A hash map for look-ups. Nothing may depend on its order.
pub type FastMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
/// A hash set for look-ups. Nothing may depend on its order.
pub type FastSet<K> = std::collections::HashSet<K, foldhash::fast::FixedState>;
