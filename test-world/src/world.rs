//! Makes a world, changes it and lets time pass.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use tenon_engine::{
    AssetRoot, FIXED_DT, GameSettings, MAIN_SCENE, Player, ProjectContent, Session,
};
use tenon_kit::{Component, Context, Event};
use tenon_scene::{Document, SceneFile};
use tenon_schema::{Entity, Sound};

use crate::Parts;
use crate::shared_runtime::SharedRuntime;

/// A game in play, with every plugin type that is linked into the test.
///
/// Worlds share nothing, so tests can run side by side. Every function panics if a plugin does, and
/// names the type, the hook and the entity.
pub struct TestWorld {
    pub(crate) session: Session,
    pub(crate) shared: SharedRuntime,
    pub(crate) sounds: Vec<Sound>,
}

/// How a world starts. The default is an empty one with a seed of 0.
#[derive(Clone, Debug, Default)]
pub struct Setup<'a> {
    /// The project-relative path of a scene to load.
    pub scene: Option<&'a str>,
    /// The seed of the plugins' random numbers.
    pub seed: u64,
    /// The folder with the scenes, assets and named actions. The default is the project or package
    /// whose test is running.
    pub project: Option<PathBuf>,
}

impl Default for TestWorld {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl TestWorld {
    /// An empty world. It has the project's assets, prefabs and named actions.
    #[track_caller]
    pub fn new() -> Self {
        Self::start(Setup::default())
    }

    /// A world with a scene loaded and started: `TestWorld::load("scenes/main.scene.json")`.
    #[track_caller]
    pub fn load(scene: &str) -> Self {
        Self::start(Setup {
            scene: Some(scene),
            ..Setup::default()
        })
    }

    /// A world as `setup` describes it. Saved values start empty, and stay in memory.
    #[track_caller]
    pub fn start(setup: Setup<'_>) -> Self {
        // The first world sets it up, unless the tests have their own.
        let logger = tracing_subscriber::fmt()
            .with_test_writer()
            .with_ansi(false);
        let _ = logger.without_time().with_target(false).try_init();

        let dir = setup.project.or_else(own_project).unwrap_or_default();
        let game = match dir.join("Cargo.toml").exists() {
            true => expect(GameSettings::load(&dir)),
            false => GameSettings::default(),
        };
        let root = AssetRoot::new(&dir);
        // The crate under test may be a package, which no project has listed.
        let [name, folder] = ["CARGO_PKG_NAME", "CARGO_MANIFEST_DIR"].map(std::env::var);
        if let (Ok(name), Ok(folder)) = (name, folder) {
            root.add_package(&name, folder.as_ref());
        }
        let scene = match setup.scene {
            Some(path) => expect(SceneFile::open(expect(root.resolve_in_project(path)))).1,
            None => Document::default(),
        };
        let content = ProjectContent {
            prefabs: root.load_prefabs(),
            root,
            game: Arc::new(game),
            unsaved_scene: setup.scene.is_none().then(Default::default),
        };
        let player = Player::new(setup.scene.unwrap_or(MAIN_SCENE), setup.seed, None);
        let shared = SharedRuntime::default();
        let session = Session::start_scene(Box::new(shared.clone()), content, &scene, player);
        let mut world = Self {
            session: expect(session),
            shared,
            sounds: Vec::new(),
        };
        world.collect();
        world
    }

    /// Makes an entity with components and built-ins, and runs their first hooks:
    /// `world.spawn("Ball", (Bouncer::default(), RigidBody::default(), Collider::default()))`.
    #[track_caller]
    pub fn spawn<K>(&mut self, name: &str, parts: impl Parts<K>) -> Entity {
        self.run(|cx| {
            let entity = cx.spawn(name);
            parts.add_to(cx, entity);
            entity
        })
    }

    /// Makes a copy of the prefab at a project-relative path, and returns its root.
    #[track_caller]
    pub fn instantiate(&mut self, prefab: &str) -> Entity {
        expect(self.run(|cx| cx.instantiate(prefab)))
    }

    /// Gives an entity components and built-ins, in place of any of the same types.
    #[track_caller]
    pub fn insert<K>(&mut self, entity: Entity, parts: impl Parts<K>) {
        self.require(entity);
        self.run(|cx| parts.add_to(cx, entity));
    }

    /// Calls into an entity's `T`, with a context for that entity: `world.call(cube, Spinner::reverse)`.
    #[track_caller]
    pub fn call<T: Component, R>(
        &mut self,
        entity: Entity,
        code: impl FnOnce(&mut T, &mut Context<'_>) -> R,
    ) -> R {
        drop(self.get::<T>(entity));
        let result = self.run(|cx| cx.with(entity, |instance, cx| code(instance, cx)));
        result.expect("the entity has the component")
    }

    /// Sends an event, which the next frame delivers.
    #[track_caller]
    pub fn send<T: Event>(&mut self, event: T) {
        self.run(|cx| cx.send(event));
    }

    /// Does anything that a hook can, on no entity: `world.run(|cx| cx.destroy(door))`. The hooks
    /// that this makes due have run when it returns.
    #[track_caller]
    pub fn run<R>(&mut self, code: impl FnOnce(&mut Context<'_>) -> R) -> R {
        let (mut code, mut result) = (Some(code), None);
        let settled = self.shared.enter(&mut self.session, &mut |cx| {
            // The test's own failed assertion must not be taken for a plugin's fault.
            result = (code.take()).map(|code| catch_unwind(AssertUnwindSafe(|| code(cx))));
        });
        let result = result.map(|result| result.unwrap_or_else(|panic| resume_unwind(panic)));
        expect(settled);
        self.collect();
        result.expect("a world cannot go on after a plugin's panic")
    }

    /// Plays so many frames of 1/60 s. Each has one fixed update and one update.
    #[track_caller]
    pub fn step(&mut self, frames: u32) {
        for _ in 0..frames {
            self.frame(FIXED_DT);
        }
    }

    /// Plays one frame of `dt` seconds, at most 0.1, as a faster or slower machine would.
    #[track_caller]
    pub fn frame(&mut self, dt: f32) {
        expect(self.session.frame(dt));
        self.collect();
    }

    /// Steps until `is_done` holds, and returns how many frames that took.
    ///
    /// # Panics
    /// If it does not hold within `most_frames`.
    #[track_caller]
    pub fn step_until(&mut self, most_frames: u32, mut is_done: impl FnMut(&Self) -> bool) -> u32 {
        let mut frames = 0;
        while !is_done(self) {
            assert!(
                frames < most_frames,
                "it did not happen within {most_frames} frames"
            );
            self.step(1);
            frames += 1;
        }
        frames
    }

    /// Ends the game, which runs `on_stop` and `on_detach`. Resources can still be read.
    #[track_caller]
    pub fn stop(&mut self) {
        expect(self.session.end());
        self.collect();
    }

    fn collect(&mut self) {
        self.sounds.extend(
            self.session
                .take_sounds()
                .into_iter()
                .map(|(sound, _)| sound),
        );
        for note in self.session.take_notes() {
            tracing::warn!("{}", note.text);
        }
    }
}

/// Cargo runs a test in its package's folder, which is in the project.
fn own_project() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let project = here.ancestors().find(|dir| dir.join(".tenon/sdk").is_dir());
    Some(project.unwrap_or(&here).into())
}

#[track_caller]
fn expect<T>(result: Result<T, impl Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
