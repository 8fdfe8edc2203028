//! Lets several parties share a core, which knows of one gesture and one screen.

use tenon_schema::glam::Vec2;
use tenon_schema::{FastMap, FastSet, InputEvent, ToolInput, ToolPhase};

use crate::command::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Party(u64);

#[derive(Default)]
pub(super) struct Turns {
    parties: u64,
    /// Who has a gesture open, and the command that would end it.
    gesture: Option<(Party, Command)>,
    /// Those whose gesture was ended for them, until they end it too.
    interrupted: FastSet<Party>,
    screens: FastMap<Party, Vec2>,
    /// Whose screen the game was last told of.
    player: Option<Party>,
}

impl Turns {
    pub fn join(&mut self) -> Party {
        self.parties += 1;
        Party(self.parties)
    }

    /// Forgets a party, and gives the command that ends its gesture.
    pub fn leave(&mut self, party: Party) -> Option<Command> {
        self.interrupted.remove(&party);
        self.screens.remove(&party);
        Some(self.gesture.take_if(|(owner, _)| *owner == party)?.1)
    }

    /// The commands that must go before `command`, or `None` if it must not run.
    pub fn admit(&mut self, party: Party, command: &Command) -> Option<Vec<Command>> {
        use Command::*;
        let phase = match command {
            Input(events) => return Some(Vec::from_iter(self.screen_for(party, events))),
            Select(_) | Get(_) | Copy(_) | MenuWillOpen(_) | Build | Wait { .. } | Step { .. } => {
                return Some(Vec::new());
            }
            Inspect(_) | GetPage { .. } | ShowPage { .. } | Referrers { .. } | MissingFiles => {
                return Some(Vec::new());
            }
            BeginGesture => Some(ToolPhase::Press),
            Edit { .. } | Batch(_) | MoveHandle { .. } | Place { .. } => Some(ToolPhase::Drag),
            EndGesture | CancelGesture => Some(ToolPhase::Release),
            Tool { input, .. } => Some(input.phase),
            _ => None,
        };
        let is_others = |(owner, _): &(Party, Command)| *owner != party;
        let is_refused = match phase {
            Some(ToolPhase::Drag) => self.interrupted.contains(&party),
            Some(ToolPhase::Release) => {
                self.interrupted.remove(&party) || self.gesture.as_ref().is_some_and(is_others)
            }
            _ => false,
        };
        if is_refused {
            return None;
        }
        let ended = self.gesture.take_if(|gesture| is_others(gesture));
        self.interrupted
            .extend(ended.as_ref().map(|(owner, _)| *owner));
        match (phase, command) {
            (Some(ToolPhase::Release), _) => self.gesture = None,
            (Some(ToolPhase::Press), _) => {
                self.interrupted.remove(&party);
                self.gesture = Some((party, end_of(command)));
            }
            (_, Tool { .. }) if self.gesture.is_some() => {
                self.gesture = Some((party, end_of(command)))
            }
            _ => {}
        }
        Some(Vec::from_iter(ended.map(|(_, end)| end)))
    }

    /// A point means something only on the screen of whoever pointed.
    fn screen_for(&mut self, party: Party, events: &[InputEvent]) -> Option<Command> {
        let known = self.screens.get(&party).copied();
        for event in events {
            if let InputEvent::Screen(size) = event {
                self.screens.insert(party, *size);
            }
        }
        let is_new = self.player.replace(party) != Some(party);
        let size = known.filter(|_| is_new)?;
        Some(Command::Input(vec![InputEvent::Screen(size)]))
    }
}

fn end_of(command: &Command) -> Command {
    match command {
        Command::Tool { type_name, input } => Command::Tool {
            type_name: type_name.clone(),
            input: ToolInput {
                phase: ToolPhase::Release,
                ..*input
            },
        },
        _ => Command::EndGesture,
    }
}

#[cfg(test)]
mod tests {
    use tenon_schema::glam::Vec3;

    use super::*;
    use crate::command::Command::{BeginGesture, CancelGesture, EndGesture, Undo};

    const EDIT: Command = Command::Batch(Vec::new());

    /// What the core gets when two parties send `commands`.
    fn passed(commands: Vec<(usize, Command)>) -> Vec<Command> {
        let mut turns = Turns::default();
        let parties = [turns.join(), turns.join()];
        let admit = |(party, command): (usize, Command)| {
            let first = turns.admit(parties[party], &command)?;
            Some([first, vec![command]].concat())
        };
        commands.into_iter().filter_map(admit).flatten().collect()
    }

    #[test]
    fn a_second_drag_ends_the_first_which_can_neither_join_nor_cancel_it() {
        let sent = vec![
            (0, BeginGesture),
            (0, EDIT),
            (1, BeginGesture),
            (0, EDIT),
            (1, EDIT),
            (0, CancelGesture),
            (1, EndGesture),
            (0, EDIT),
        ];
        let step = [BeginGesture, EDIT, EndGesture];
        assert_eq!(passed(sent), [&step[..], &step, &[EDIT]].concat());
    }

    #[test]
    fn an_interrupted_tool_is_released_once() {
        let tool = |phase| Command::Tool {
            type_name: "Painter".into(),
            input: ToolInput {
                phase,
                origin: Vec3::ZERO,
                direction: Vec3::X,
                hit: None,
            },
        };
        let [press, drag, release] =
            [ToolPhase::Press, ToolPhase::Drag, ToolPhase::Release].map(tool);
        let sent = vec![
            (0, press.clone()),
            (1, Undo),
            (0, drag),
            (0, release.clone()),
        ];
        assert_eq!(passed(sent), [press, release, Undo]);
    }

    #[test]
    fn the_game_is_told_the_screen_of_whoever_plays() {
        let screen = |side| Command::Input(vec![InputEvent::Screen(Vec2::splat(side))]);
        let point = || Command::Input(vec![InputEvent::Pointer(None)]);
        let sent = vec![
            (0, screen(1.0)),
            (1, screen(2.0)),
            (0, point()),
            (0, point()),
        ];
        assert_eq!(
            passed(sent),
            [screen(1.0), screen(2.0), screen(1.0), point(), point()]
        );
    }
}
