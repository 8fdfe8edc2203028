//! Builds a tween, step by step.

use glam::{Quat, Vec2, Vec3, Vec4};
use tenon_schema::{
    Attribute, Color, Ease, Entity, FieldInfo, Shape, Shapes, TweenChange, TweenEvent, TweenPlan,
    TweenStep, Value, unpack_value,
};

use crate::runtime::{RuntimeState, TypeKey};
use crate::{Event, Target};

/// Steps that happen one after another, for [`Context::tween`](crate::Context::tween). The engine runs them,
/// so they go on through a reload.
///
/// ```
/// # use tenon_kit::prelude::*;
/// use tenon_kit::{Ease, Tween};
///
/// let collect = Tween::new()
///     .move_by(Vec3::Y, 0.4).ease(Ease::OutCubic)
///     .and().scale_to(Vec3::ZERO, 0.4)
///     .destroy();
/// ```
#[derive(Clone, Default)]
#[must_use = "pass it to `cx.tween`"]
pub struct Tween {
    steps: Vec<PendingStep>,
    /// `Some` once [`Tween::on`] has chosen another than the owner.
    subject: Option<Entity>,
    is_next_together: bool,
    /// `Some(None)` is for ever.
    rounds: Option<Option<u32>>,
    real_time: bool,
}

/// A step whose entity, or whose event's stored name, is filled in when the tween starts.
#[derive(Clone)]
struct PendingStep {
    step: TweenStep,
    subject: Option<Entity>,
    event_type: Option<&'static TypeKey>,
}

/// Names a tween that was started. The default names none. As a field, it survives reloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TweenId(pub(crate) u64);

/// A value that can be eased: a number, a vector, a colour or a rotation.
pub trait Tweenable {
    /// Its numbers.
    fn lanes(self) -> Vec<f64>;
}

macro_rules! tweenable {
    ($($number:ty)*; $($vector:ty)*) => {
        $(impl Tweenable for $number {
            fn lanes(self) -> Vec<f64> {
                vec![self.into()]
            }
        })*
        $(impl Tweenable for $vector {
            fn lanes(self) -> Vec<f64> {
                self.to_array().map(f64::from).into()
            }
        })*
    };
}
tweenable!(f32 f64 i8 i16 i32 u8 u16 u32; Vec2 Vec3 Vec4 Quat Color);

impl Tween {
    /// One with no steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Eases any numeric attribute, or a part of one: `"Light.intensity"`, `"Transform.scale.y"`, `"Door.openness"`.
    pub fn to(self, property: &str, value: impl Tweenable, seconds: f32) -> Self {
        self.change(property, value.lanes(), false, seconds)
    }

    /// Like [`to`](Self::to), by an amount from the value that it has when the step begins.
    pub fn by(self, property: &str, amount: impl Tweenable, seconds: f32) -> Self {
        self.change(property, amount.lanes(), true, seconds)
    }

    /// Moves to a point in the parent's space.
    pub fn move_to(self, translation: Vec3, seconds: f32) -> Self {
        self.to("Transform.translation", translation, seconds)
    }

    /// Moves by an offset in the parent's space.
    pub fn move_by(self, offset: Vec3, seconds: f32) -> Self {
        self.by("Transform.translation", offset, seconds)
    }

    /// Turns to a rotation, the short way.
    pub fn rotate_to(self, rotation: Quat, seconds: f32) -> Self {
        self.to("Transform.rotation", rotation, seconds)
    }

    /// Turns about one of the entity's own axes, by any angle.
    pub fn rotate_by(self, axis: Vec3, angle_radians: f32, seconds: f32) -> Self {
        self.by(
            "Transform.rotation",
            axis.normalize_or_zero() * angle_radians,
            seconds,
        )
    }

    /// Grows or shrinks to a scale.
    pub fn scale_to(self, scale: Vec3, seconds: f32) -> Self {
        self.to("Transform.scale", scale, seconds)
    }

    /// Fades the material to a colour.
    pub fn color_to(self, color: Color, seconds: f32) -> Self {
        self.to("Material.color", color, seconds)
    }

    fn change(mut self, property: &str, to: Vec<f64>, relative: bool, seconds: f32) -> Self {
        let change = TweenChange {
            entity: Entity::NONE,
            property: property.into(),
            to,
            relative,
            seconds,
            ease: Ease::Linear,
            together: std::mem::take(&mut self.is_next_together),
        };
        self.then(TweenStep::Change(change), None)
    }

    /// Sets the curve of the change before it, which is otherwise linear.
    ///
    /// # Panics
    /// If the last step is no change.
    #[track_caller]
    pub fn ease(mut self, ease: Ease) -> Self {
        match self.steps.last_mut().map(|it| &mut it.step) {
            Some(TweenStep::Change(change)) => change.ease = ease,
            _ => panic!("`ease` goes just after the change that it is for"),
        }
        self
    }

    /// Makes the next change begin with the one before it. The step after them waits for the longest.
    pub fn and(self) -> Self {
        Self {
            is_next_together: true,
            ..self
        }
    }

    /// Makes the later steps act on another entity than the tween's owner.
    pub fn on(self, target: impl Target) -> Self {
        Self {
            subject: Some(target.id()),
            ..self
        }
    }

    /// Lets time pass.
    pub fn wait(self, seconds: f32) -> Self {
        self.then(TweenStep::Wait(seconds), None)
    }

    /// Runs an action, named as `"Door.close"`.
    pub fn action(self, name: &str) -> Self {
        self.then(TweenStep::Action((Entity::NONE, name.into())), None)
    }

    /// Destroys the entity.
    pub fn destroy(self) -> Self {
        self.then(TweenStep::Destroy(Entity::NONE), None)
    }

    /// Sends an event, which that frame's update sees.
    ///
    /// # Panics
    /// If a reload could not carry one of its fields.
    #[track_caller]
    pub fn send<T: Event>(self, mut event: T) -> Self {
        let mut fields = Vec::new();
        for (index, info) in T::INFO.fields.iter().enumerate() {
            let mut bytes = Vec::new();
            if let Some(field) = event.field(index) {
                field.save(&mut bytes);
            }
            fields.push((info.name.into(), field_value(T::INFO.name, info, &bytes)));
        }
        let (type_name, fields) = (String::new(), Value::Map(fields));
        self.then(
            TweenStep::Send(TweenEvent { type_name, fields }),
            Some(TypeKey::event::<T>()),
        )
    }

    fn then(mut self, step: TweenStep, event_type: Option<&'static TypeKey>) -> Self {
        self.steps.push(PendingStep {
            step,
            subject: self.subject,
            event_type,
        });
        self.is_next_together = false;
        self
    }

    /// Runs all the steps so many times in all.
    pub fn times(self, rounds: u32) -> Self {
        Self {
            rounds: Some(Some(rounds)),
            ..self
        }
    }

    /// Runs them again and again, until it is cancelled or its owner is gone.
    pub fn forever(self) -> Self {
        Self {
            rounds: Some(None),
            ..self
        }
    }

    /// Ignores the time scale, as a pause menu should.
    pub fn in_real_time(self) -> Self {
        Self {
            real_time: true,
            ..self
        }
    }

    #[track_caller]
    pub(crate) fn into_plan(self, owner: Entity, state: &RuntimeState) -> TweenPlan {
        let complete = |PendingStep {
                            mut step,
                            subject,
                            event_type,
                        }| {
            match &mut step {
                TweenStep::Change(TweenChange { entity, .. })
                | TweenStep::Action((entity, _))
                | TweenStep::Destroy(entity) => {
                    *entity = subject.unwrap_or(owner);
                }
                TweenStep::Send(event) => event
                    .type_name
                    .extend(event_type.map(|key| state.pool(key).name)),
                TweenStep::Wait(_) => {}
            }
            step
        };
        TweenPlan {
            owner,
            steps: self.steps.into_iter().map(complete).collect(),
            rounds: self.rounds.unwrap_or(Some(1)),
            real_time: self.real_time,
        }
    }
}

#[track_caller]
fn field_value(type_name: &str, info: &FieldInfo, mut packed: &[u8]) -> Value {
    let mut shapes = Shapes::default();
    let value = (info.shape.map(|shape| shape(&mut shapes)))
        .and_then(|shape| unpack_value(&shape, &shapes.finish(), &mut packed).ok());
    match value {
        Some(value) => value,
        None => panic!(
            "a tween cannot hold `{type_name}.{}`: it is no `Attribute`, or nests too deeply",
            info.name
        ),
    }
}

impl Attribute for TweenId {
    fn shape(shapes: &mut Shapes) -> Shape {
        u64::shape(shapes)
    }

    fn pack(&self, out: &mut Vec<u8>) {
        self.0.pack(out);
    }

    fn unpack(input: &mut &[u8]) -> Self {
        Self(u64::unpack(input))
    }
}
