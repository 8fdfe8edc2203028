//! Pushes bodies, walks characters, and looks for colliders. All of it is in world space.

use glam::Vec3;
use tenon_schema::{CharacterController, Entity, Hit, Probe, Push, Ray, Request, RigidBody, Walk};

use super::entities::expect_unless_gone;
use super::{Context, Target};

impl Context<'_> {
    #[track_caller]
    fn push(&mut self, target: impl Target, push: Push) {
        expect_unless_gone(self.host.get_mut().push(self.space, target.id(), push));
    }

    /// The number of a layer that the project's settings name.
    #[doc = example!(r#"let near = cx.overlap(Probe::sphere(cx.position(), 4.0).on_layers(&[cx.layer("enemies")]));"#)]
    ///
    /// # Panics
    /// If they do not.
    #[track_caller]
    pub fn layer(&self, name: &str) -> u8 {
        match self.host.borrow_mut().layer(name) {
            Ok(layer) => layer,
            Err(error) => panic!("{error}"),
        }
    }

    /// Pushes an entity's body with so many newtons, during the next fixed step.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// cx.apply_force(cx.entity(), Vec3::Y * 20.0);
    /// # }
    /// ```
    ///
    /// # Panics
    /// If the entity has no `RigidBody` or a number is not finite, like every push.
    #[track_caller]
    pub fn apply_force(&mut self, target: impl Target, force: Vec3) {
        self.push(target, Push::Force(force));
    }

    /// Turns an entity's body with so many newton metres, during the next fixed step.
    #[doc = example!("cx.apply_torque(other, Vec3::Y * 3.0);")]
    #[track_caller]
    pub fn apply_torque(&mut self, target: impl Target, torque: Vec3) {
        self.push(target, Push::Torque(torque));
    }

    /// Kicks an entity's body with so many newton seconds.
    #[doc = example!("cx.apply_impulse(other, Vec3::Y * 5.0);")]
    #[track_caller]
    pub fn apply_impulse(&mut self, target: impl Target, impulse: Vec3) {
        self.push(target, Push::Impulse(impulse));
    }

    /// Kicks an entity's body at a point, which also turns it.
    #[doc = example!("cx.apply_impulse_at(other, Vec3::X, cx.position_of(other) + Vec3::Y * 0.5);")]
    #[track_caller]
    pub fn apply_impulse_at(&mut self, target: impl Target, impulse: Vec3, point: Vec3) {
        self.push(target, Push::ImpulseAt((impulse, point)));
    }

    /// Sets the velocity of an entity's body, in metres a second.
    #[doc = example!("cx.set_velocity(other, cx.transform().forward() * 20.0);")]
    #[track_caller]
    pub fn set_velocity(&mut self, target: impl Target, velocity: Vec3) {
        self.push(target, Push::Velocity(velocity));
    }

    /// Sets how fast an entity's body turns, in radians a second about each axis.
    #[doc = example!("cx.set_spin(other, Vec3::ZERO);")]
    #[track_caller]
    pub fn set_spin(&mut self, target: impl Target, spin: Vec3) {
        self.push(target, Push::Spin(spin));
    }

    /// The velocity of an entity's body, in metres a second.
    #[doc = example!("let is_falling = cx.velocity(other).y < -0.1;")]
    pub fn velocity(&self, target: impl Target) -> Vec3 {
        self.host
            .borrow_mut()
            .motion(self.space, target.id())
            .velocity
    }

    /// How fast an entity's body turns, in radians a second about each axis.
    #[doc = example!("let is_tumbling = cx.spin(other).length() > 1.0;")]
    pub fn spin(&self, target: impl Target) -> Vec3 {
        self.host.borrow_mut().motion(self.space, target.id()).spin
    }

    /// The acceleration of free fall.
    #[doc = example!("let down = cx.gravity().normalize_or_zero();")]
    pub fn gravity(&self) -> Vec3 {
        self.host.borrow_mut().status().gravity
    }

    /// Sets the acceleration of free fall, for the rest of the game.
    #[doc = example!("cx.set_gravity(Vec3::NEG_Y * 1.62);")]
    #[track_caller]
    pub fn set_gravity(&mut self, gravity: Vec3) {
        self.request(Request::Gravity(gravity));
    }

    /// Moves this entity along `by`, as far as its `CharacterController` gets. Gravity is yours to add.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context, fall: &mut Vec3, dt: f32) {
    /// *fall += cx.gravity() * dt;
    /// if cx.move_character((Vec3::X * 2.0 + *fall) * dt).grounded {
    ///     *fall = Vec3::ZERO;
    /// }
    /// # }
    /// ```
    ///
    /// # Panics
    /// If it has no `CharacterController`, or `by` is not finite.
    #[track_caller]
    pub fn move_character(&mut self, by: Vec3) -> Walk {
        let (entity, from) = (self.entity(), self.position());
        let walk = match self.host.get_mut().walk(self.space, entity, from, by) {
            Ok(walk) => walk,
            Err(error) => {
                expect_unless_gone(Err(error));
                return Walk::default();
            }
        };
        self.set_position(entity, from + walk.moved);
        walk
    }

    /// The first solid collider within `distance` along a ray, apart from this entity's own and
    /// those of the body that it is on.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// if let Some(hit) = cx.pointer_ray().and_then(|ray| cx.raycast(ray, 100.0)) {
    ///     cx.destroy(hit.entity);
    /// }
    /// # }
    /// ```
    pub fn raycast(&self, ray: Ray, distance: f32) -> Option<Hit> {
        let probe = Probe::point(ray.origin).except(self.entity());
        // An endless ray would have no direction left.
        self.cast(probe, ray.direction.normalize_or_zero() * distance.min(1e9))
    }

    /// The first collider that a shape meets on its way along `by`.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// let ball = Probe::sphere(cx.position(), 0.5).on_layers(&[0, 2]);
    /// let is_over_ground = cx.cast(ball, Vec3::NEG_Y * 3.0).is_some();
    /// # }
    /// ```
    pub fn cast(&self, probe: Probe, by: Vec3) -> Option<Hit> {
        let probe = self.without_body(probe);
        self.host.borrow_mut().cast(probe, by)
    }

    /// The entities whose colliders a shape overlaps, by rising id.
    ///
    /// ```
    /// # use tenon_kit::prelude::*;
    /// # fn hook(cx: &mut Context) {
    /// for victim in cx.overlap(Probe::sphere(cx.position(), 4.0).except(cx.entity())) {
    ///     cx.destroy(victim);
    /// }
    /// # }
    /// ```
    pub fn overlap(&self, probe: Probe) -> Vec<Entity> {
        let probe = self.without_body(probe);
        self.host.borrow_mut().overlap(probe)
    }

    /// Makes a probe miss the whole body that its exception is on, as a gun's rays miss its holder.
    fn without_body(&self, probe: Probe) -> Probe {
        if self.parent(probe.except).is_none() {
            return probe;
        }
        let is_body = |&entity: &Entity| {
            self.builtin::<RigidBody>(entity).is_some()
                || self.builtin::<CharacterController>(entity).is_some()
        };
        let body = std::iter::successors(Some(probe.except), |&it| self.parent(it)).find(is_body);
        probe.except(body.unwrap_or(probe.except))
    }
}
