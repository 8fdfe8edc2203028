use tenon_kit::prelude::*;
use tenon_kit::{DataAsset, DataRef};

use crate::{Setup, TestWorld};

#[derive(DataAsset)]
struct Potion {
    #[attribute(default = 2)]
    doses: u32,
    title: String,
}

#[derive(DataAsset)]
struct Mark;

#[derive(Resource)]
struct Purse {
    #[attribute]
    coins: u32,
}

#[test]
fn a_world_has_the_projects_data_assets() {
    let project = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/project").into());
    let mut world = TestWorld::start(Setup {
        project,
        ..Setup::default()
    });
    assert_eq!(world.resource::<Purse>().coins, 40);
    world.run(|cx| {
        let potions = cx.all_data::<Potion>();
        let read = |it| {
            (
                cx.data::<Potion>(it).doses,
                cx.data::<Potion>(it).title.as_str(),
            )
        };
        assert_eq!(
            Vec::from_iter(potions.iter().map(read)),
            [(5, ""), (2, "Red")]
        );
        assert!(
            cx.try_data(&DataRef::<Mark>::new("assets/mark.data.json"))
                .is_some()
        );
        for path in ["", "assets/mark.data.json", "assets/green.data.json"] {
            assert!(
                cx.try_data(&DataRef::<Potion>::new(path)).is_none(),
                "{path}"
            );
        }
    });
}
