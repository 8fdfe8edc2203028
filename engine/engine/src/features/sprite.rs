//! Steps sprites through their flipbooks.

use std::ops::Range;

use tenon_schema::{FastMap, FlipbookEnd, Slot, Sprite};

use super::{Fact, Feature};
use crate::session::Faulted;
use crate::{OptionalBuiltin, Session};

#[derive(Clone, Default)]
pub(super) struct Flipbooks {
    playing: FastMap<Slot, Playing>,
}

#[derive(Clone, Debug)]
struct Playing {
    frames: Range<u32>,
    /// The sprite's frame as this left it, and how much of that has passed.
    frame: u32,
    share: f64,
}

impl Feature for Flipbooks {
    fn after_update(session: &mut Session, dt: f32, _events: &[usize]) -> Faulted<()> {
        let (space, store) = (&session.world.space, &mut session.world.store);
        let (playing, mut turned) = (&mut store.features.sprite.playing, Vec::new());
        for (&slot, sprite) in Sprite::column(&store.builtins) {
            if sprite.flipbook.is_none() || !space.is_enabled(slot) {
                playing.remove(&slot);
                continue;
            }
            let next = Playing::after(playing.get(&slot), sprite, dt);
            if next.frame != sprite.frame {
                let frame = next.frame;
                turned.push((
                    space.entities()[slot as usize],
                    Sprite {
                        frame,
                        ..sprite.clone()
                    },
                ));
            }
            playing.insert(slot, next);
        }
        for (entity, sprite) in turned {
            session.world.set_builtin(entity, &mut Some(sprite));
        }
        Ok(())
    }

    fn free_slot(&mut self, slot: Slot) {
        self.playing.remove(&slot);
    }

    fn facts(&self, slot: Slot, facts: &mut Vec<Fact>) {
        facts.extend(
            self.playing
                .get(&slot)
                .map(|it| ("flipbook", format!("{it:?}"))),
        );
    }
}

impl Playing {
    fn after(before: Option<&Self>, sprite: &Sprite, dt: f32) -> Self {
        let (frames, flipbook) = (sprite.frames(), sprite.flipbook.unwrap_or_default());
        let is_other_run = before.is_some_and(|it| it.frames != frames);
        let is_left_over = !frames.contains(&sprite.frame) && (is_other_run || !sprite.has_ended());
        let start = if is_left_over {
            frames.start
        } else {
            sprite.frame
        };
        // A frame that code has just chosen shows for its whole time.
        let share = match before {
            Some(before) if before.frame == start && !is_other_run => {
                let step = f64::from(dt) * f64::from(flipbook.frames_per_second);
                before.share + if step > 0.0 { step.min(1e9) } else { 0.0 }
            }
            _ => 0.0,
        };
        let (passed, count) = (
            u64::from(start - frames.start) + share as u64,
            frames.len() as u64,
        );
        let passed = match flipbook.at_end {
            FlipbookEnd::Loop => passed % count,
            FlipbookEnd::Hold | FlipbookEnd::Hide => passed.min(count),
        };
        Self {
            frame: frames.start + passed as u32,
            frames,
            share: share.fract(),
        }
    }
}

#[cfg(test)]
mod tests {
    use tenon_schema::Flipbook;
    use tenon_schema::glam::uvec2;

    use super::*;

    #[test]
    fn a_flipbook_loops_ends_and_changes_its_run() {
        let run = |first, at_end| {
            Some(Flipbook {
                first,
                count: 2,
                frames_per_second: 2.0,
                at_end,
            })
        };
        let mut sprite = Sprite {
            grid: uvec2(4, 2),
            flipbook: run(2, FlipbookEnd::Loop),
            ..Sprite::default()
        };
        let mut playing = None;
        let mut play = |sprite: &mut Sprite| {
            [(); 6].map(|()| {
                let next = Playing::after(playing.as_ref(), sprite, 0.25);
                sprite.frame = playing.insert(next).frame;
                sprite.frame
            })
        };
        assert_eq!(play(&mut sprite), [2, 2, 3, 3, 2, 2]);
        sprite.flipbook = run(0, FlipbookEnd::Hide);
        assert_eq!(play(&mut sprite), [0, 0, 1, 1, 2, 2]);
        assert!(sprite.has_ended());
        sprite.frame = 0;
        assert_eq!(play(&mut sprite), [0, 0, 1, 1, 2, 2]);
    }
}
