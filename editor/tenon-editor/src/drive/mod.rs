//! `tenon drive`: the editor with no window, over one JSON command and one answer a line.

mod names;
mod request;
mod show;
mod translate;

use std::io::{self, BufRead};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value as Json, json};
use tenon_core::{Command, Console, Core, Error, Project, Reply};
use tenon_remote::Remote;
use tenon_render::Headless;
use tenon_scene::to_json;

use self::request::Request;
use crate::{describe, headless};

const SCREENSHOT_SIZE: [u32; 2] = [1280, 720];

/// Answers the commands on standard input until it ends.
pub fn serve(project: Project, console: Console) -> Result<()> {
    let core = &headless::open(project, console.clone());
    // The view is empty until the core has answered something.
    core.ask(Command::Select(Vec::new())).wait()?;
    let driver = Driver {
        core,
        console,
        renderer: None,
        remote: None,
    };
    headless::showing_progress(core, || driver.answer_all())
}

struct Driver<'a> {
    core: &'a Core,
    console: Console,
    /// Opened by the first screenshot, so that nothing else needs a GPU.
    renderer: Option<Headless>,
    remote: Option<Remote>,
}

/// One line of output, with `ok` first.
#[derive(Serialize)]
struct Answer {
    ok: bool,
    #[serde(flatten)]
    rest: Json,
}

impl Driver<'_> {
    fn answer_all(mut self) -> Result<()> {
        for line in io::stdin().lock().split(b'\n') {
            let line = line.context("cannot read standard input")?;
            if line.trim_ascii().is_empty() {
                continue;
            }
            let result = Request::parse(&line).and_then(|request| self.answer(request));
            let answer = Answer {
                ok: result.is_ok(),
                rest: result.unwrap_or_else(|error| failure(&error)),
            };
            crate::print(serde_json::to_string(&answer)?)?;
        }
        Ok(())
    }

    fn answer(&mut self, request: Request) -> Result<Json> {
        if request.needs_types() {
            self.await_first_build();
        }
        let core = self.core;
        Ok(match request {
            Request::Status {} => show::status(&core.shown().view),
            Request::Entities {} => show::entities(&core.shown().view.outline),
            Request::Inspect { entity } => self.inspect(entity.as_deref())?,
            Request::Describe {} => describe::catalog(&core.shown().view.catalog),
            Request::Menus {} => {
                for root in names::MENU_ROOTS {
                    self.ask(Command::MenuWillOpen(root))?;
                }
                show::menus(&core.shown().view)
            }
            Request::Handles { entity } => show::handles(&core.shown(), &entity)?,
            Request::Markers { entity } => show::markers(&core.shown().view, entity.as_deref())?,
            Request::Files {} => show::files(&core.shown().view),
            Request::Console {} => show::console(&self.console),
            Request::Screenshot {
                path,
                width,
                height,
            } => {
                let [usual_width, usual_height] = SCREENSHOT_SIZE;
                let size = [width.unwrap_or(usual_width), height.unwrap_or(usual_height)];
                self.screenshot(&path, size)?;
                json!({})
            }
            Request::Remote { share } => self.remote(share)?,
            Request::RemoteDisconnect { client } => {
                let remote = self.remote.as_ref().context("the remote display is off")?;
                ensure!(remote.disconnect(client), "there is no client {client}");
                json!({})
            }
            Request::RemoteStop {} => {
                self.remote = None;
                json!({})
            }
            request => {
                let command = translate::command(request, &mut core.shown())?;
                if let Command::Menu { root, .. } = command {
                    // As for a person, who opens a menu before choosing from it.
                    self.ask(Command::MenuWillOpen(root))?;
                }
                match self.ask(command)? {
                    Reply::Done => json!({}),
                    Reply::Revision(revision) => json!({ "revision": revision }),
                    Reply::Entities(made) => {
                        json!({ "id": made.first().map(ToString::to_string), "ids": show::ids(&made) })
                    }
                    Reply::Value(value) => json!({ "value": to_json(&value) }),
                    Reply::Text(text) => json!({ "text": text }),
                    Reply::Blocks(blocks) => show::inspected(&blocks),
                    Reply::Page(page) => show::page(&page),
                    Reply::Paths(paths) => json!({ "paths": paths }),
                    Reply::Referrers(referrers) => show::referrers(&referrers),
                    Reply::MissingFiles(missing) => show::missing(&missing),
                }
            }
        })
    }

    fn ask(&self, command: Command) -> Result<Reply, Error> {
        self.core.ask(command).wait()
    }

    fn await_first_build(&self) {
        let build = self.core.shown().view.build.clone();
        if build.revision == 0 && build.failure.is_none() {
            // The console reports a failure, and the scene can be edited without its plugins.
            let _ = self.ask(Command::Build);
        }
    }

    fn inspect(&self, name: Option<&str>) -> Result<Json> {
        let entity = name.map(|name| names::entity(&self.core.shown().view.outline, name));
        let Reply::Blocks(blocks) = self.ask(Command::Inspect(entity.transpose()?))? else {
            unreachable!("`Inspect` answers with blocks")
        };
        Ok(match name {
            Some(_) => show::inspected(&blocks),
            None => show::panels(&blocks),
        })
    }

    fn remote(&mut self, share: Option<bool>) -> Result<Json> {
        let remote = match &mut self.remote {
            Some(remote) => remote,
            none => none.insert(Remote::start(self.core, || {})?),
        };
        if let Some(share) = share {
            remote.share(share)?;
        }
        let invitation = remote.invitation();
        let clients = remote.clients().into_iter().map(|client| {
            json!({ "id": client.id, "name": client.name, "address": client.address, "connected": client.connected })
        });
        Ok(json!({
            "url": invitation.urls[0],
            "urls": invitation.urls,
            "expires_in": invitation.expires_in.as_secs(),
            "clients": clients.collect::<Json>(),
        }))
    }

    fn screenshot(&mut self, path: &Path, size: [u32; 2]) -> Result<()> {
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none.insert(Headless::new()?),
        };
        let stage = &mut self.core.shown().stage;
        stage.finish_loading();
        let view = stage.game_view(size[0] as f32 / size[1] as f32);
        let image = renderer.render(stage, &view, size, &tenon_render::Options::default())?;
        (image.save(path)).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn failure(error: &anyhow::Error) -> Json {
    let mut answer = json!({ "error": format!("{error:#}") });
    match error.downcast_ref() {
        Some(Error::Build { diagnostics, .. }) => {
            answer["diagnostics"] = show::diagnostics(diagnostics)
        }
        Some(Error::Fault(report)) => answer["fault"] = show::fault(report),
        _ => {}
    }
    answer
}
