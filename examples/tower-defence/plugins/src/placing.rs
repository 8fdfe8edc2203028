//! Building and upgrading with the pointer.

use tenon_kit::prelude::*;

use crate::effects;
use crate::road::Route;
use crate::siege::Siege;
use crate::tower::Tower;

const GROUND: u8 = 0;
/// Trees, rocks, the castle and towers.
const OBSTACLES: u8 = 1;
const FOOTPRINT: f32 = 0.6;

/// The player chose a tower in the shop.
#[derive(Event)]
pub struct TowerChosen {
    /// A prefab with a Tower.
    pub prefab: PrefabRef,
    /// Its price.
    pub cost: u32,
}

/// Shows the chosen tower under the pointer, and builds it on a click. A click on a tower upgrades it.
#[derive(ComponentPlugin)]
struct Mason {
    /// A flat disc that shows a tower's range.
    #[attribute]
    disc: EntityRef,
    /// A widget in the world, which says what a click would do.
    #[attribute]
    hint: EntityRef,
    /// The chosen tower, not yet paid for.
    ghost: Entity,
    cost: u32,
}

/// What a click would do.
struct Offer {
    tower: Entity,
    price: Option<u32>,
    text: String,
}

impl ScenePlugin for Mason {
    fn on_update(&mut self, cx: &mut Context, _dt: f32) {
        for chosen in cx.events::<TowerChosen>() {
            self.choose(cx, &chosen);
        }
        let (input, is_over) = (cx.input(), cx.resource::<Siege>().outcome.is_some());
        if is_over || input.pressed("cancel") {
            cx.destroy(self.ghost);
        }
        let ray = cx.pointer_ray().filter(|_| !is_over);
        let offer = ray.and_then(|ray| match cx.exists(self.ghost) {
            true => self.offer_to_build(cx, ray),
            false => offer_to_upgrade(cx, ray),
        });
        for part in [self.ghost, self.disc.id(), self.hint.id()] {
            cx.set_enabled(part, offer.is_some());
        }
        let Some(offer) = offer else { return };
        let price = offer
            .price
            .filter(|&price| price <= cx.resource::<Siege>().gold);
        self.show(cx, &offer, price.is_some());
        match price {
            _ if !input.pressed("build") => {}
            Some(price) => self.buy(cx, offer.tower, price),
            None => cx.play_sound(Sound::new("assets/sounds/click.wav").pitch(0.5)),
        }
    }
}

impl Mason {
    fn choose(&mut self, cx: &mut Context, chosen: &TowerChosen) {
        cx.destroy(self.ghost);
        self.ghost = cx
            .instantiate_at(&chosen.prefab, Vec3::ZERO)
            .unwrap_or_default();
        self.cost = chosen.cost;
        cx.set_component_enabled::<Tower>(self.ghost, false);
    }

    fn offer_to_build(&self, cx: &mut Context, ray: Ray) -> Option<Offer> {
        let ground = cx.cast(
            Probe::point(ray.origin).on_layers(&[GROUND]),
            ray.direction * 200.0,
        )?;
        let spot = ((ground.point * 4.0).round() / 4.0).with_y(0.0);
        cx.set_position(self.ghost, spot);
        let footprint = Probe::sphere(spot + Vec3::Y * 0.5, FOOTPRINT).on_layers(&[OBSTACLES]);
        let is_free = ground.normal.y > 0.99
            && !cx.resource::<Route>().touches(spot, FOOTPRINT)
            && cx.overlap(footprint).is_empty();
        Some(Offer {
            tower: self.ghost,
            price: is_free.then_some(self.cost),
            text: if is_free {
                format!("{} gold", self.cost)
            } else {
                "No room".into()
            },
        })
    }

    fn show(&self, cx: &mut Context, offer: &Offer, is_possible: bool) {
        let at = cx.position_of(offer.tower);
        let reach = cx
            .get::<Tower>(offer.tower)
            .map_or(1.0, |tower| tower.reach());
        *cx.transform_of_mut(self.disc) = Transform {
            scale: vec3(reach * 2.0, 0.02, reach * 2.0),
            ..Transform::from_translation(at + Vec3::Y * 0.1)
        };
        let tint = Color::hex(if is_possible { 0xffffff } else { 0xff4040 });
        cx.edit_builtin(self.disc, |disc: &mut Material| {
            disc.color = Color { a: 0.2, ..tint }
        });
        cx.set_position(self.hint, at);
        cx.set_text(self.hint, &offer.text);
    }

    fn buy(&mut self, cx: &mut Context, tower: Entity, price: u32) {
        cx.resource_mut::<Siege>().gold -= price;
        cx.play_sound(Sound::new("assets/sounds/build.wav"));
        effects::puff(cx, cx.position_of(tower), 2.4, Color::hex(0xfff2c0));
        if tower != self.ghost {
            cx.with(tower, Tower::upgrade);
            return;
        }
        self.ghost = Entity::NONE;
        cx.set_component_enabled::<Tower>(tower, true);
        let body = Collider {
            size: vec3(FOOTPRINT * 2.0, 2.0, FOOTPRINT * 2.0),
            offset: Vec3::Y,
            layer: OBSTACLES,
            ..ColliderShape::Cylinder.into()
        };
        cx.set_builtin(tower, body);
    }
}

fn offer_to_upgrade(cx: &Context, ray: Ray) -> Option<Offer> {
    let probe = Probe::point(ray.origin).on_layers(&[OBSTACLES]);
    let tower = cx.cast(probe, ray.direction * 200.0)?.entity;
    let price = cx.get::<Tower>(tower)?.price_of_upgrade();
    let text = price.map_or("Top level".into(), |price| format!("Upgrade: {price} gold"));
    Some(Offer { tower, price, text })
}
