//! Conversions to and from generated bindings.

/// Defines the trait `Wire`, which converts this crate's types to and from the WIT's.
///
/// wit-bindgen and wasmtime generate types of the same names and forms, so the guest's adapter and
/// the host's share this one text. The modules of the WIT's interfaces must be in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! wire_conversions {
    () => {
        pub(crate) trait Wire: Sized {
            type Wit;
            fn into_wit(self) -> Self::Wit;
            fn from_wit(wit: Self::Wit) -> Result<Self, $crate::MalformedTree>;
        }

        const _: () = {
            use $crate::glam::{Quat, Vec2, Vec3};
            use $crate::*;
            type Read<T> = Result<T, MalformedTree>;

            $crate::__wire!(same (), bool, u8, u32, u64, i64, f32, f64, String);
            $crate::__wire!(custom Entity => u64, |entity| entity.0, |id| Ok(Entity(id)));
            $crate::__wire!(custom Vec3 => (f32, f32, f32), |vector| vector.into(), |lanes| Ok(lanes.into()));
            $crate::__wire!(custom Vec2 => (f32, f32), |vector| vector.into(), |lanes| Ok(lanes.into()));
            $crate::__wire!(custom Quat => (f32, f32, f32, f32),
                |turn| turn.to_array().into(), |lanes| Ok(Quat::from_array(lanes.into())));
            $crate::__wire!(custom Color => (f32, f32, f32, f32),
                |color| color.to_array().into(), |lanes| Ok(Color::from_array(lanes.into())));
            $crate::__wire!(custom Value => Vec<attributes::ValueNode>,
                |value| value.flatten().into_wit(), |nodes| Value::unflatten(Wire::from_wit(nodes)?));
            $crate::__wire!(custom Shape => Vec<attributes::ShapeNode>,
                |shape| shape.flatten().into_wit(), |nodes| Shape::unflatten(Wire::from_wit(nodes)?));
            $crate::__wire!(custom [T: Wire] Vec<T> => Vec<T::Wit>,
                |items| items.into_iter().map(T::into_wit).collect(),
                |items| items.into_iter().map(T::from_wit).collect());
            $crate::__wire!(custom [T: Wire] Option<T> => Option<T::Wit>,
                |option| option.map(T::into_wit), |option| option.map(T::from_wit).transpose());
            $crate::__wire!(custom [T: Wire] Result<T, HostError> => Result<T::Wit, scene::HostError>,
                |result| result.map(T::into_wit).map_err(Wire::into_wit),
                |result| Ok(match result {
                    Ok(answer) => Ok(T::from_wit(answer)?),
                    Err(refusal) => Err(Wire::from_wit(refusal)?),
                }));
            $crate::__wire!(custom [A: Wire, B: Wire] (A, B) => (A::Wit, B::Wit),
                |pair| (pair.0.into_wit(), pair.1.into_wit()),
                |pair| Ok((A::from_wit(pair.0)?, B::from_wit(pair.1)?)));
            $crate::__wire!(custom Body => attributes::Body,
                |body| match body {
                    Body::Struct(fields) => attributes::Body::Structure(fields.into_wit()),
                    Body::Enum { variants, default } => attributes::Body::Enumeration(
                        attributes::Enumeration { variants: variants.into_wit(), default: default.into_wit() },
                    ),
                },
                |body| Ok(match body {
                    attributes::Body::Structure(fields) => Body::Struct(Wire::from_wit(fields)?),
                    attributes::Body::Enumeration(wit) => Body::Enum {
                        variants: Wire::from_wit(wit.variants)?,
                        default: Wire::from_wit(wit.default)?,
                    },
                }));
            $crate::__wire!(custom Geometry => kinds::Geometry,
                |mesh| kinds::Geometry {
                    positions: mesh.positions.iter().flat_map(Vec3::to_array).collect(),
                    normals: mesh.normals.iter().flat_map(Vec3::to_array).collect(),
                    uvs: mesh.uvs.iter().flat_map(Vec2::to_array).collect(),
                    indices: mesh.indices,
                },
                |mesh| Ok(Geometry {
                    positions: mesh.positions.as_chunks().0.iter().copied().map(Vec3::from_array).collect(),
                    normals: mesh.normals.as_chunks().0.iter().copied().map(Vec3::from_array).collect(),
                    uvs: mesh.uvs.as_chunks().0.iter().copied().map(Vec2::from_array).collect(),
                    indices: mesh.indices,
                }));

            $crate::__wire!(variant ValueNode => attributes::ValueNode { Null; Boolean Signed Unsigned Single Double Text Entity Asset Items Entries });
            $crate::__wire!(variant ShapeNode => attributes::ShapeNode {
                Boolean Single Double Text Vec2 Vec3 Vec4 Quat Color Entity;
                Integer Asset Optional Sequence Array Dictionary Product Defined
            });
            $crate::__wire!(variant IntKind => attributes::IntKind { I8 I16 I32 I64 I128 U8 U16 U32 U64 U128; });
            $crate::__wire!(record Definition => attributes::Definition { name body });
            $crate::__wire!(record Variant => attributes::EnumVariant { name label was data });
            $crate::__wire!(record Field => attributes::Field { name was shape default hints });
            // A condition crosses apart, in `conditions`.
            $crate::__wire!(custom Hints => attributes::Hints,
                |hints| {
                    let Hints { label, tooltip, range, step, unit, multiline, read_only, hidden, group, category, show_if: _ } = hints;
                    attributes::Hints { label, tooltip, range: range.into_wit(), step, unit, multiline, read_only, hidden, group, category }
                },
                |hints| {
                    let attributes::Hints { label, tooltip, range, step, unit, multiline, read_only, hidden, group, category } = hints;
                    Ok(Hints { label, tooltip, range: Wire::from_wit(range)?, step, unit, multiline, read_only, hidden, group, category, show_if: None })
                });
            $crate::__wire!(record Condition => forms::Condition { sibling cases negated });
            $crate::__wire!(record ConditionalField => forms::ConditionalField { definition field condition });
            $crate::__wire!(record PanelButton => forms::Button { label set action });
            $crate::__wire!(variant ElementNode => forms::Element {
                Separator Attributes; Label Heading Row List Table Button Field Picture Plot
            });
            $crate::__wire!(record Range => attributes::Range { min max excludes_max });
            $crate::__wire!(record Action => actions::Action { name was label tooltip });
            $crate::__wire!(variant MenuRoot => menus::MenuRoot { File View Debug Tools; });
            $crate::__wire!(record MenuItem => menus::MenuItem { root path shortcut tooltip persist target });
            $crate::__wire!(variant MenuTarget => menus::MenuTarget { ; Field Command Toggle });
            $crate::__wire!(record ToolInput => menus::ToolInput { phase origin direction hit });
            $crate::__wire!(variant ToolPhase => menus::ToolPhase { Press Drag Release; });
            $crate::__wire!(record ToolHit => menus::ToolHit { entity point normal });
            $crate::__wire!(variant Shelf => kinds::Shelf { Primitives Lights Entities; });
            $crate::__wire!(record Marker => kinds::Marker { shape color });
            $crate::__wire!(variant MarkerShape => kinds::MarkerShape { ; Icon Point Polyline Text Handle });
            $crate::__wire!(variant Icon => kinds::Icon { Flag Pin Star Gear Target Bolt Speaker Person; });
            $crate::__wire!(record TypeDescriptor => types::TypeDescriptor {
                name was label tooltip path source role version migrates fields state uncarried
                definitions actions menu_items
            });
            // A data type crosses as a component, and `is-data` tells them apart.
            $crate::__wire!(custom Role => types::Role,
                |role| match role {
                    Role::Component | Role::Data => types::Role::Component,
                    Role::Kind(shelf) => types::Role::Kind(shelf.into_wit()),
                    Role::Resource => types::Role::Resource,
                    Role::Event => types::Role::Event,
                    Role::Menu => types::Role::Menu,
                    Role::Tool => types::Role::Tool,
                },
                |role| Ok(match role {
                    types::Role::Component => Role::Component,
                    types::Role::Kind(shelf) => Role::Kind(Wire::from_wit(shelf)?),
                    types::Role::Resource => Role::Resource,
                    types::Role::Event => Role::Event,
                    types::Role::Menu => Role::Menu,
                    types::Role::Tool => Role::Tool,
                }));
            $crate::__wire!(record SourceLine => types::SourceLine { file line });
            $crate::__wire!(record Uncarried => types::Uncarried { name type_name });
            $crate::__wire!(record Instance => types::Instance { entity type_index });
            $crate::__wire!(record Assignment => types::Assignment { field value });
            $crate::__wire!(record Binding => types::Binding { instance values });
            $crate::__wire!(variant Level => console::Level { Debug Info Warning Error; });
            $crate::__wire!(record LogRecord => console::LogRecord { level message source });
            $crate::__wire!(variant HostError => scene::HostError { ; NotFound Refused Limit });
            $crate::__wire!(record Changes => scene::Changes { ; links runs transforms });
            $crate::__wire!(variant Push => physics::BodyPush { ; Force Torque Impulse ImpulseAt Velocity Spin });
            $crate::__wire!(record Motion => physics::BodyMotion { velocity spin });
            $crate::__wire!(record Hit => physics::Hit { entity point normal distance });
            $crate::__wire!(record Walk => physics::Walked { moved grounded hits });
            $crate::__wire!(variant ProbeShape => physics::ProbeShape { Point; Sphere Cuboid Capsule });
            $crate::__wire!(record Probe => physics::Probe { shape position rotation layers triggers except });
            $crate::__wire!(record Contact => physics::Contact { other trigger point normal impulse });
            $crate::__wire!(record Control => game::Control { name value presses releases });
            $crate::__wire!(record Touch => game::Touch { id position began ended });
            $crate::__wire!(record Input => game::InputState { controls pointer pointer_on_ui look scroll touches screen });
            $crate::__wire!(variant Signal => game::Signal { Click; ContactBegan ContactEnded });
            $crate::__wire!(record Status => game::GameStatus { time_scale real_dt volume gravity cursor_locked quitting });
            $crate::__wire!(record Sound => game::Sound { path volume pitch place });
            $crate::__wire!(variant Request => game::GameRequest { Quit; TimeScale Volume Gravity LockCursor Play Rewind });
            $crate::__wire!(record Playback => game::ClipPlayback { time length finished });
            $crate::__wire!(variant Ease => tweens::Ease {
                Linear InSine OutSine InOutSine InQuad OutQuad InOutQuad InCubic OutCubic InOutCubic InExpo OutExpo
                InOutExpo InBack OutBack InOutBack InElastic OutElastic InOutElastic InBounce OutBounce InOutBounce;
            });
            $crate::__wire!(record TweenChange => tweens::Change { entity property relative seconds ease together; to });
            $crate::__wire!(record TweenEvent => tweens::TweenEvent { type_name fields });
            $crate::__wire!(variant TweenStep => tweens::TweenStep { ; Change Wait Send Action Destroy });
            $crate::__wire!(record TweenPlan => tweens::TweenPlan { owner steps rounds real_time });
            $crate::__wire!(variant Mode => lifecycle::Mode { Edit Play; });
            $crate::__wire!(record Setup => lifecycle::Setup { mode seed disabled profile });
            $crate::__wire!(variant Pass => lifecycle::Pass { FixedUpdate Update Reload End; });
            $crate::__wire!(record Clock => lifecycle::Clock { dt elapsed frame });
            $crate::__wire!(variant Call => lifecycle::HookCall {
                Create Load Unload SceneReset;
                Action Toggle EditorChanged PlayModeChanged EditorUpdate MenuWillOpen MenuDidChange Tool
            });
            $crate::__wire!(record Touched => lifecycle::Touched { instance before });
            $crate::__wire!(record TypeUsage => lifecycle::TypeUsage { instances seconds });
            $crate::__wire!(record Column => lifecycle::Column { ; bytes skipped });
            $crate::__wire!(record Table => lifecycle::Table { type_index columns; entities notes });
            $crate::__wire!(record Snapshot => lifecycle::State { random tables });
            $crate::__wire!(custom Step => inspection::Step,
                |step| match step {
                    Step::Key(key) => inspection::Step::Key(key),
                    // No list has so many items.
                    Step::Index(index) => inspection::Step::Index(index.try_into().unwrap_or(u32::MAX)),
                },
                |step| Ok(match step {
                    inspection::Step::Key(key) => Step::Key(key),
                    inspection::Step::Index(index) => Step::Index(index as usize),
                }));
            $crate::__wire!(custom Path => Vec<inspection::Step>,
                |path| path.0.into_wit(), |steps| Ok(Path(Wire::from_wit(steps)?)));
            $crate::__wire!(record PageRange => inspection::PageRange { first count });
            $crate::__wire!(record ExcerptRequest => inspection::ExcerptRequest { path page });
            $crate::__wire!(record Cut => inspection::Cut { path total });
            $crate::__wire!(record Excerpt => inspection::Excerpt { value first cuts });
        };
    };
}

/// Implements `Wire` for one type. In a record, the fields after `;` move across as they are; in a
/// variant, the cases after `;` have data.
#[doc(hidden)]
#[macro_export]
macro_rules! __wire {
    (same $($ty:ty),*) => {
        $($crate::__wire!(custom [] $ty => $ty, |own| own, |wit| Ok(wit));)*
    };
    (custom [$($generics:tt)*] $ty:ty => $wit:ty, |$own:ident| $into:expr, |$foreign:ident| $from:expr) => {
        impl<$($generics)*> Wire for $ty {
            type Wit = $wit;

            fn into_wit(self) -> Self::Wit {
                let $own = self;
                $into
            }

            fn from_wit($foreign: Self::Wit) -> Read<Self> {
                $from
            }
        }
    };
    (custom $($rest:tt)*) => {
        $crate::__wire!(custom [] $($rest)*);
    };
    (record $ty:ident => $module:ident::$wit:ident { $($field:ident)* $(; $($moved:ident)*)? }) => {
        $crate::__wire!(custom [] $ty => $module::$wit,
            |own| $module::$wit { $($field: own.$field.into_wit(),)* $($($moved: own.$moved,)*)? },
            |wit| Ok($ty { $($field: Wire::from_wit(wit.$field)?,)* $($($moved: wit.$moved,)*)? }));
    };
    (variant $ty:ident => $module:ident::$wit:ident { $($unit:ident)* ; $($case:ident)* }) => {
        $crate::__wire!(custom [] $ty => $module::$wit,
            |own| match own {
                $($ty::$unit => $module::$wit::$unit,)*
                $($ty::$case(data) => $module::$wit::$case(data.into_wit()),)*
            },
            |wit| Ok(match wit {
                $($module::$wit::$unit => $ty::$unit,)*
                $($module::$wit::$case(data) => $ty::$case(Wire::from_wit(data)?),)*
            }));
    };
}
