//! One tab of a headless Chromium, over the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::host::{Host, is_root};
use crate::support::{Json, json};

const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage";

pub struct Browser {
    child: Child,
    answers: Receiver<Json>,
    calls: u64,
    session: Option<Json>,
    /// The page's uncaught errors, and what its security policy blocked.
    pub complaints: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn start(host: &Host) -> Self {
        let profile = TempDir::new().unwrap();
        let mut shell = host.command("sh");
        // Chromium reads from descriptor 3, and writes to 4.
        shell.args([
            "-c",
            r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
            "sh",
        ]);
        shell
            .args(FLAGS.split(' '))
            .args(is_root().then_some("--no-sandbox"));
        shell.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut child = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, answers)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut messages = BufReader::new(output).split(0).map_while(Result::ok);
            messages.try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let mut browser = Self {
            child,
            answers,
            calls: 0,
            session: None,
            complaints: Vec::new(),
            _profile: profile,
        };
        let mut target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        target["flatten"] = true.into();
        browser.session = Some(browser.call("Target.attachToTarget", target)["sessionId"].take());
        for domain in ["Page.enable", "Runtime.enable", "Log.enable"] {
            browser.call(domain, json!({}));
        }
        let helpers = json!({"source": include_str!("helpers.js")});
        browser.call("Page.addScriptToEvaluateOnNewDocument", helpers);
        browser
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Json) -> Json {
        let mut answer = self.try_call(method, params);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    #[track_caller]
    fn try_call(&mut self, method: &str, params: Json) -> Json {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let message = self
                .answers
                .recv_timeout(PATIENCE)
                .expect("Chromium answers");
            if message["id"] == self.calls {
                return message;
            }
            if message["method"] == "Runtime.exceptionThrown"
                || message["params"]["entry"]["source"] == "security"
            {
                self.complaints.push(message.to_string());
            }
        }
    }

    pub fn open(&mut self, url: &Json) {
        self.call("Page.navigate", json!({"url": "about:blank"}));
        self.call("Page.navigate", json!({ "url": url }));
    }

    /// Gives the page a size, and makes it a touch screen or not.
    pub fn emulate(&mut self, [width, height]: [u32; 2], touch: bool) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch});
        let touches = json!({"enabled": touch, "maxTouchPoints": 5});
        self.call("Emulation.setTouchEmulationEnabled", touches);
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn evaluate(&mut self, script: &str) -> Json {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.try_call("Runtime.evaluate", params)
    }

    #[track_caller]
    pub fn run(&mut self, script: &str) -> Json {
        let mut answer = self.evaluate(script);
        let worked = answer["error"].is_null() && answer["result"]["exceptionDetails"].is_null();
        assert!(worked, "{script}: {answer:#}");
        answer["result"]["result"]["value"].take()
    }

    /// Waits until `script` gives something other than nothing or false, and returns that.
    #[track_caller]
    pub fn until(&mut self, script: &str) -> Json {
        let started = Instant::now();
        loop {
            let mut answer = self.evaluate(script);
            let value = answer["result"]["result"]["value"].take();
            if answer["result"]["exceptionDetails"].is_null() && !value.is_null() && value != false
            {
                return value;
            }
            if started.elapsed() > PATIENCE {
                let text = self.run("document.body.innerText");
                panic!(
                    "waited in vain for {script}: {answer}\n{text}\n{:#?}",
                    self.complaints
                );
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Waits for `script` to give a place, as `x` and `y`.
    #[track_caller]
    pub fn place(&mut self, script: &str) -> [f64; 2] {
        let found = self.until(script);
        ["x", "y"].map(|key| found[key].as_f64().unwrap())
    }

    /// Moves, presses or releases the mouse. `down` is its left button's state afterwards.
    pub fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], down: bool) {
        let button = if kind == "mouseMoved" && !down {
            "none"
        } else {
            "left"
        };
        let event = json!({"type": kind, "x": x, "y": y, "button": button, "buttons": u8::from(down), "clickCount": 1});
        self.call("Input.dispatchMouseEvent", event);
    }

    /// Presses and releases a key, by its DOM name. `modifiers` adds 2 for Ctrl and 8 for Shift.
    pub fn key(&mut self, key: &str, modifiers: u8) {
        let text = if key.len() == 1 && modifiers == 0 {
            key
        } else {
            ""
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "text": text, "modifiers": modifiers});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn click(&mut self, at: [f64; 2]) {
        self.mouse("mousePressed", at, true);
        self.mouse("mouseReleased", at, false);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium closes when its pipe does.
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}
