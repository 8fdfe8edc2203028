//! The rules: waves, gold, lives, and how it ends.

use tenon_kit::prelude::*;

use crate::enemy::Enemy;
use crate::road::Route;

/// The key under which the most stars ever won are saved.
pub const BEST_STARS: &str = "best-stars";

/// How the siege stands.
#[derive(Resource)]
pub struct Siege {
    /// What the player can spend.
    pub gold: u32,
    /// How many more enemies may reach the castle.
    pub lives: u32,
    /// How many waves have begun.
    pub wave: u32,
    /// How many there are.
    pub waves: u32,
    /// Whether the last wave is beaten, and the next has not begun.
    pub is_calm: bool,
    /// How it ended.
    pub outcome: Option<Outcome>,
}

/// How a siege ended.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq)]
pub enum Outcome {
    /// The castle fell.
    #[default]
    Lost,
    /// Every wave was beaten, for one to three stars.
    Won(u32),
}

/// The player is ready for the next wave.
#[derive(Event)]
pub struct WaveCalled;

/// Enemies of one sort, in single file.
#[derive(Attribute, Clone, Default, PartialEq)]
struct Squad {
    /// A prefab with an Enemy.
    enemy: PrefabRef,
    /// How many.
    count: u32,
    /// From the start of the wave to the first.
    #[attribute(range = 0.0.., unit = "s")]
    delay: f32,
    /// From each to the next.
    #[attribute(range = 0.0.., unit = "s")]
    gap: f32,
}

impl Squad {
    /// How many have set out before `seconds` into the wave.
    fn sent_by(&self, seconds: f32) -> u32 {
        (((seconds - self.delay) / self.gap).ceil() as u32).min(self.count)
    }
}

/// Squads that attack together.
#[derive(Attribute, Clone, Default, PartialEq)]
struct Wave {
    /// Who comes.
    squads: Vec<Squad>,
    /// Health on top of the usual: 1 doubles it.
    #[attribute(range = 0.0..)]
    toughness: f32,
}

/// Sends the waves, and calls the result.
#[derive(EntityPlugin)]
struct Director {
    /// What the player starts with.
    #[attribute(default = 150)]
    gold: u32,
    /// How many enemies may reach the castle.
    #[attribute(default = 15, range = 1..)]
    lives: u32,
    /// Gold for each wave that is beaten.
    #[attribute(default = 25)]
    reward: u32,
    /// In order.
    #[attribute]
    waves: Vec<Wave>,
    wave_seconds: f32,
}

impl ScenePlugin for Director {
    fn on_start(&mut self, cx: &mut Context) {
        *cx.resource_mut::<Siege>() = Siege {
            gold: self.gold,
            lives: self.lives,
            is_calm: true,
            ..Siege::default()
        };
    }

    fn on_update(&mut self, cx: &mut Context, dt: f32) {
        let mut siege = cx.resource_mut::<Siege>();
        siege.waves = self.waves.len() as u32;
        if siege.outcome.is_some() {
            return;
        }
        if siege.is_calm {
            if cx.events::<WaveCalled>().next().is_some() {
                (siege.wave, siege.is_calm, self.wave_seconds) = (siege.wave + 1, false, 0.0);
                cx.play_sound(Sound::new("assets/sounds/horn.wav"));
            }
            return;
        }
        let are_all_sent = self.send(cx, siege.wave, dt);
        let is_beaten = are_all_sent && cx.entities_with::<Enemy>().next().is_none();
        if siege.lives == 0 {
            siege.outcome = Some(Outcome::Lost);
        } else if is_beaten && siege.wave >= siege.waves {
            siege.outcome = Some(Outcome::Won(
                1 + 2 * siege.lives.min(self.lives) / self.lives,
            ));
        } else if is_beaten {
            (siege.gold, siege.is_calm) = (siege.gold + self.reward, true);
            cx.play_sound(Sound::new("assets/sounds/build.wav").pitch(1.5));
        }
        if let Some(outcome) = siege.outcome {
            finish(cx, outcome);
        }
    }

    fn on_stop(&mut self, cx: &mut Context) {
        cx.set_time_scale(1.0);
    }

    fn markers(&self, markers: &mut Markers) {
        markers.icon(Icon::Gear, Color::hex(0xffd23f));
    }
}

impl Director {
    /// Spawns the enemies that are due, and returns whether that was the last of them.
    fn send(&mut self, cx: &mut Context, number: u32, dt: f32) -> bool {
        let Some(wave) = self.waves.get(number as usize - 1) else {
            return true;
        };
        let (before, portal) = (self.wave_seconds, cx.resource::<Route>().at(0.0).0);
        self.wave_seconds += dt;
        for squad in &wave.squads {
            for _ in squad.sent_by(before)..squad.sent_by(self.wave_seconds) {
                if let Some(enemy) = cx.instantiate_at(&squad.enemy, portal) {
                    cx.add::<Enemy>(enemy).health *= 1.0 + wave.toughness;
                }
            }
        }
        let is_sent = |squad: &Squad| squad.sent_by(self.wave_seconds) == squad.count;
        wave.squads.iter().all(is_sent)
    }
}

fn finish(cx: &mut Context, outcome: Outcome) {
    tracing::info!("The siege is over: {outcome:?}");
    cx.set_time_scale(1.0);
    let Outcome::Won(stars) = outcome else {
        return cx.play_sound(Sound::new("assets/sounds/lose.wav"));
    };
    cx.play_sound(Sound::new("assets/sounds/win.wav"));
    let best: u32 = cx.load(BEST_STARS).ok().flatten().unwrap_or(0);
    if let Err(error) = cx.save(BEST_STARS, &best.max(stars)) {
        tracing::warn!("{error}");
    }
}
