use tenon_schema::glam::{Vec2, vec2};
use tenon_schema::{
    Anchor, Disabled, Entity, Flow, InputEvent, Justify, Key, Layout, Overflow, Widget, WidgetKind,
};

use super::input::UiInput;
use crate::player::controls::Controls;
use crate::{Actions, WidgetTree, World};

/// A pixel to a point.
const SCREEN: Vec2 = vec2(1280.0, 720.0);

#[derive(Default)]
struct Rig {
    world: World,
    controls: Controls,
}

impl Rig {
    fn add(
        &mut self,
        parent: Option<Entity>,
        kind: WidgetKind,
        size: [f32; 2],
        layout: Option<Layout>,
    ) -> Entity {
        let entity = self.world.spawn("widget", parent).unwrap();
        self.world.set(
            entity,
            &Widget {
                kind,
                size: size.into(),
                layout,
                anchor: Anchor::TopLeft,
                ..Widget::default()
            },
        );
        entity
    }

    /// A column of 200 by 250 that scrolls, with these in it, each 100 high and 10 apart.
    fn column<const N: usize>(&mut self, kinds: [WidgetKind; N]) -> (Entity, [Entity; N]) {
        let layout = Layout {
            gap: 10.0,
            overflow: Overflow::Scroll,
            ..Layout::default()
        };
        let column = self.add(None, WidgetKind::Group, [200.0, 250.0], Some(layout));
        (
            column,
            kinds.map(|it| self.add(Some(column), it, [0.0, 100.0], None)),
        )
    }

    fn get(&self, entity: Entity) -> &Widget {
        self.world.get(entity).unwrap()
    }

    fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Widget)) {
        let mut widget = self.get(entity).clone();
        change(&mut widget);
        self.world.set(entity, &widget);
    }

    /// The corner and the size of each that has a place.
    fn rects(&self) -> Vec<[f32; 4]> {
        let tree = WidgetTree::of(&self.world);
        let placed = tree.lay_out(SCREEN, self.world.ui_state().safe_area, |_| None);
        placed
            .iter()
            .map(|it| [it.min.x, it.min.y, it.size.x, it.size.y])
            .collect()
    }

    /// Returns the controls whose components would hear a click.
    fn frame(&mut self, events: &[InputEvent]) -> Vec<Entity> {
        let mut ui = UiInput::new(&mut self.world, false);
        let clicked = self.controls.take(events, &Actions::default(), &mut ui);
        ui.finish(clicked, self.controls.ui_pointer());
        self.world.store.features.widget.clicked.clone()
    }

    fn tap(&mut self, key: Key) -> Vec<Entity> {
        self.frame(&[1.0, 0.0].map(|it| InputEvent::Key(key, it)))
    }

    fn drag(&mut self, from: Vec2, to: Vec2) -> Vec<Entity> {
        self.frame(
            &[Some(from / SCREEN), Some(to / SCREEN), None].map(|it| InputEvent::Touch(0, it)),
        )
    }

    fn game_sees(&mut self, key: Key) -> bool {
        self.frame(&[InputEvent::Key(key, 1.0)]);
        let is_held = self.controls.input(None, &Actions::default()).held(key);
        self.frame(&[InputEvent::Key(key, 0.0)]);
        is_held
    }
}

#[test]
fn rows_columns_and_grids_nest_share_their_room_and_fit() {
    let mut rig = Rig::default();
    let spaced = Layout {
        gap: 10.0,
        padding: 5.0,
        ..Layout::default()
    };
    let column = rig.add(
        None,
        WidgetKind::Panel,
        [310.0, 1.0],
        Some(Layout {
            overflow: Overflow::Fit,
            ..spaced
        }),
    );
    let row = rig.add(
        Some(column),
        WidgetKind::Group,
        [0.0, 50.0],
        Some(Layout {
            flow: Flow::Row,
            align: Justify::End,
            ..spaced
        }),
    );
    let [first, _] =
        [[100.0, 20.0], [0.0, 0.0]].map(|it| rig.add(Some(row), WidgetKind::Text, it, None));
    let grid = Layout {
        flow: Flow::Grid,
        columns: 2,
        overflow: Overflow::Fit,
        ..spaced
    };
    let grid = rig.add(Some(column), WidgetKind::Group, [0.0, 0.0], Some(grid));
    for size in [[0.0, 30.0], [40.0, 10.0], [0.0, 20.0]] {
        rig.add(Some(grid), WidgetKind::Button, size, None);
    }
    let expected = [
        [0, 0, 310, 140],
        [5, 5, 300, 50],
        [10, 30, 100, 20],
        [120, 10, 180, 40],
        [5, 65, 300, 70],
        [10, 70, 140, 30],
        [210, 80, 40, 10],
        [10, 110, 140, 20],
    ];
    assert_eq!(rig.rects(), expected.map(|it| it.map(|it| it as f32)));
    rig.world.set(first, &Disabled {});
    assert_eq!(rig.rects()[2], [10.0, 10.0, 290.0, 40.0]);
}

#[test]
fn no_nesting_or_number_upsets_a_layout() {
    let (mut rig, mut parent) = (Rig::default(), None);
    for index in 0..3000 {
        let (flow, wild) = (
            [Flow::Row, Flow::Grid, Flow::Column][index % 3],
            [0.0, f32::NAN, -1.0, 0.0][index % 4],
        );
        let layout = Layout {
            flow,
            columns: 0,
            gap: wild,
            padding: wild,
            ..Layout::default()
        };
        parent = Some(rig.add(parent, WidgetKind::Group, [100.0, 100.0], Some(layout)));
    }
    assert_eq!(rig.rects().len(), 3000);
}

#[test]
fn only_a_backdrop_leaves_the_safe_area() {
    let mut rig = Rig::default();
    let backdrop = rig.add(None, WidgetKind::Panel, [0.0; 2], None);
    rig.add(Some(backdrop), WidgetKind::Bar, [0.0, 10.0], None);
    rig.frame(&[InputEvent::SafeArea([vec2(0.125, 0.25), vec2(0.25, 0.0)])]);
    assert_eq!(
        rig.rects(),
        [[0.0, 0.0, 1280.0, 720.0], [160.0, 180.0, 800.0, 10.0]]
    );
}

#[test]
fn the_pointer_toggles_slides_and_scrolls_and_meets_only_what_shows() {
    let mut rig = Rig::default();
    let (column, [toggle, slider, button, _]) = rig.column([
        WidgetKind::Toggle,
        WidgetKind::Slider,
        WidgetKind::Button,
        WidgetKind::Text,
    ]);
    assert_eq!(rig.drag(vec2(50.0, 50.0), vec2(55.0, 50.0)), [toggle]);
    rig.edit(slider, |it| it.steps = 4);
    assert_eq!(rig.drag(vec2(140.0, 150.0), vec2(80.0, 400.0)), [slider]);
    assert_eq!(
        (rig.get(toggle).checked, rig.get(slider).fill),
        (true, 0.25)
    );

    assert_eq!(rig.drag(vec2(50.0, 260.0), vec2(50.0, 260.0)), []);
    assert_eq!(rig.drag(vec2(50.0, 240.0), vec2(50.0, 180.0)), []);
    assert!((rig.get(column).scroll.y - 60.0).abs() < 1e-3);
    assert_eq!(rig.drag(vec2(50.0, 180.0), vec2(50.0, 180.0)), [button]);
    rig.frame(&[
        InputEvent::Pointer(Some(Vec2::splat(0.1))),
        InputEvent::Scroll(Vec2::Y * -9.0),
    ]);
    assert_eq!(rig.get(column).scroll, Vec2::Y * 180.0);
    assert!(rig.game_sees(Key::Space));
}

#[test]
fn keys_and_gamepads_work_the_control_that_has_the_focus() {
    let mut rig = Rig::default();
    let (column, [toggle, dim, slider, button]) = rig.column([
        WidgetKind::Toggle,
        WidgetKind::Button,
        WidgetKind::Slider,
        WidgetKind::Button,
    ]);
    rig.edit(dim, |it| it.clickable = false);
    rig.edit(toggle, |it| it.focused = true);
    assert_eq!(rig.tap(Key::PadSouth), [toggle]);
    rig.frame(&[0.6, 0.9, 1.0, 0.0].map(|it| InputEvent::Pad(2, Key::LeftStickDown, it)));
    assert_eq!(
        (rig.tap(Key::ArrowLeft), rig.get(slider).fill),
        (vec![slider], 0.95)
    );
    rig.tap(Key::Tab);
    assert_eq!(
        (rig.tap(Key::Enter), rig.get(column).scroll.y),
        (vec![button], 180.0)
    );
    assert!(!rig.game_sees(Key::Space) && rig.game_sees(Key::Escape));

    rig.edit(slider, |it| it.focused = true);
    rig.frame(&[]);
    assert_eq!(
        [toggle, slider, button].map(|it| rig.get(it).focused),
        [false, true, false]
    );
    rig.world.set(column, &Disabled {});
    assert!(rig.game_sees(Key::Space));
}

#[test]
fn a_text_field_takes_the_keyboard_and_edits_by_whole_letters() {
    let mut rig = Rig::default();
    let (_, [field]) = rig.column([WidgetKind::TextField]);
    rig.edit(field, |it| it.max_length = 5);
    let typed = |text: &str| Vec::from_iter(text.chars().map(InputEvent::Text));
    rig.frame(&typed("lost"));
    assert_eq!(rig.drag(Vec2::splat(9.0), Vec2::splat(9.0)), []);
    rig.frame(&typed("ae\u{301}\nzxyz"));
    assert_eq!(rig.get(field).text, "ae\u{301}zx");
    [Key::ArrowLeft; 2]
        .into_iter()
        .for_each(|it| drop(rig.tap(it)));
    rig.frame(&typed("\u{8}\u{7f}"));
    rig.frame(&Vec::from_iter(InputEvent::composing("にほん")));
    assert_eq!(
        (rig.tap(Key::Enter), &*rig.world.ui_state().composition),
        (vec![], "にほん")
    );
    rig.frame(&[vec![InputEvent::Compose(None)], typed("日本")].concat());
    assert_eq!(
        (rig.tap(Key::Enter), &*rig.get(field).text),
        (vec![field], "a日本x")
    );
    assert!(!rig.game_sees(Key::W) && !rig.game_sees(Key::Escape) && rig.game_sees(Key::W));
}
