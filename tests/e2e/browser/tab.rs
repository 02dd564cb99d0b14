//! Drives one Chromium tab with blocking calls. Checks wait for what they expect, so none depends on speed.

use std::{
    fs,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use chromiumoxide::{
    Browser, BrowserConfig, Command, Page,
    cdp::browser_protocol::{
        browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams},
        dom::SetFileInputFilesParams,
        input::{DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams, MouseButton},
        page::CaptureScreenshotParams,
    },
    handler::viewport::Viewport,
};
use futures::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::json;
use tempfile::TempDir;
use tokio::runtime::Runtime;

const PATIENCE: Duration = Duration::from_secs(90);

/// Device pixels in a CSS pixel.
pub const DENSITY: f64 = 2.0;

pub const WEBGL2: &[&str] = &["use-angle=swiftshader", "enable-unsafe-swiftshader"];
pub const WEBGPU: &[&str] = &[
    "enable-unsafe-webgpu",
    "enable-features=Vulkan",
    "use-vulkan=swiftshader",
    "use-webgpu-adapter=swiftshader",
    "use-angle=swiftshader",
];
/// Also the quickest, so it serves every test that is not about drawing.
pub const NO_GRAPHICS: &[&str] = &["disable-3d-apis", "disable-gpu"];

/// Software rendering takes every core, so browsers take turns.
static TURN: Mutex<()> = Mutex::new(());

pub struct Tab {
    page: Page,
    browser: Browser,
    runtime: Runtime,
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Tab {
    pub fn open(url: &str, flags: &[&str]) -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (runtime, folder) = (Runtime::new().unwrap(), tempfile::tempdir().unwrap());
        let config = BrowserConfig::builder()
            .new_headless_mode()
            .no_sandbox()
            .user_data_dir(folder.path().join("profile"))
            .viewport(Viewport {
                width: 1280,
                height: 720,
                device_scale_factor: Some(DENSITY),
                ..Viewport::default()
            })
            // Given as a name and a value, a flag joins a default of that name; as one word, either might win.
            .args(flags.iter().filter_map(|flag| flag.split_once('=')))
            .args(flags.iter().chain(&["no-proxy-server"]).copied().filter(|flag| !flag.contains('=')))
            .launch_timeout(PATIENCE)
            .request_timeout(PATIENCE);
        let (browser, page) = runtime.block_on(async {
            let (browser, mut handler) = Browser::launch(config.build().unwrap()).await.unwrap();
            tokio::spawn(async move { while handler.next().await.is_some() {} });
            let mut downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Allow);
            downloads.download_path = Some(folder.path().to_str().unwrap().to_owned());
            browser.execute(downloads).await.unwrap();
            let page = browser.new_page("about:blank").await.unwrap();
            page.evaluate_on_new_document(include_str!("probe.js")).await.unwrap();
            page.bring_to_front().await.unwrap();
            (browser, page)
        });
        let tab = Self { page, browser, runtime, folder, _turn: turn };
        tab.load(url);
        tab
    }

    /// Loads a new document, as opening a link in a fresh tab or reloading does.
    pub fn load(&self, url: &str) {
        self.assert_no_faults();
        for url in ["about:blank", url] {
            self.runtime.block_on(self.page.goto(url)).unwrap();
        }
        self.until("$('header')");
    }

    pub fn reload(&self) {
        self.load(&self.eval::<String>("location.href"));
    }

    /// Waits until the page has loaded itself again. A script fails while that is under way.
    pub fn reloads_after(&self, act: impl FnOnce()) {
        self.run("window.earlier = true");
        act();
        let (started, is_new) = (Instant::now(), "!window.earlier && Boolean($('header'))");
        while !self
            .runtime
            .block_on(self.page.evaluate_expression(is_new))
            .is_ok_and(|is| is.value() == Some(&json!(true)))
        {
            assert!(started.elapsed() < PATIENCE, "the page never loaded again");
            thread::sleep(Duration::from_millis(50));
        }
    }

    pub fn go(&self, route: &str) {
        self.run(&format!("location.hash = {}", json!(route)));
    }

    pub fn eval<T: DeserializeOwned>(&self, script: &str) -> T {
        let result = self.runtime.block_on(self.page.evaluate_expression(script));
        result.unwrap_or_else(|error| panic!("{script}: {error}")).into_value().expect(script)
    }

    pub fn run(&self, script: &str) {
        self.runtime.block_on(self.page.evaluate_expression(script)).expect(script);
    }

    pub fn wait_for<T>(&self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            if let Some(found) = look() {
                return found;
            }
            self.assert_no_faults();
            thread::sleep(Duration::from_millis(50));
        }
        panic!(
            "never happened: {what}\n{}",
            self.eval::<String>("location.hash + '\\n' + document.body.innerText")
        );
    }

    /// `condition` is JavaScript, in which `$` and `$$` select elements.
    pub fn until(&self, condition: &str) {
        self.wait_for(condition, || self.eval::<bool>(&format!("Boolean({condition})")).then_some(()));
    }

    pub fn sees(&self, selector: &str, text: &str) {
        self.until(&format!(
            "$$({}).some(found => found.textContent.includes({}))",
            json!(selector),
            json!(text)
        ));
    }

    /// Waits until the shortlist holds exactly these patents, in this order.
    pub fn lists(&self, patents: &[String]) {
        self.until(&format!(
            "$$('[data-patent]').map(row => row.dataset.patent).join() == {}",
            json!(patents.join(","))
        ));
    }

    pub fn has_selected(&self, patent: &str) {
        self.until(&format!(
            "$('tr[aria-current]')?.dataset.patent == {} && !$('.shortlist .stale')",
            json!(patent)
        ));
    }

    pub fn press(&self, keys: &[&str]) {
        self.runtime.block_on(async {
            let body = self.page.find_element("body").await.unwrap();
            for key in keys {
                body.press_key(key).await.unwrap();
            }
        });
    }

    pub fn write(&self, text: &str) {
        self.execute(InsertTextParams::new(text));
    }

    /// Clicks the first visible match of `selector` that holds `text`.
    pub fn click(&self, selector: &str, text: &str) {
        let (selector, text) = (json!(selector), json!(text));
        let found =
            format!("$$({selector}).find(it => it.checkVisibility() && it.textContent.includes({text}))");
        self.until(&found);
        self.run(&format!("{found}.scrollIntoView({{ block: 'nearest' }})"));
        let [x, y, width, height] = self.rectangle(&found);
        let middle = [x + width / 2.0, y + height / 2.0];
        self.drag(&[middle]);
    }

    pub fn choose(&self, label: &str, option: &str) {
        let select = format!("$('select[aria-label=\"{label}\"]')");
        let index =
            format!("[...{select}.options].findIndex(option => option.text.includes({}))", json!(option));
        self.until(&format!("{select} && {index} >= 0"));
        self.run(&format!("{select}.selectedIndex = {index}; {select}.dispatchEvent(new Event('change', {{ bubbles: true }}))"));
    }

    /// Left, top, width and height of the element that a script gives, in CSS pixels.
    pub fn rectangle(&self, element: &str) -> [f64; 4] {
        self.eval(&format!(
            "(box => [box.x, box.y, box.width, box.height])({element}.getBoundingClientRect())"
        ))
    }

    /// Presses at the path's first point and releases at its last.
    pub fn drag(&self, path: &[[f64; 2]]) {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        let (first, last) = (path[0], path[path.len() - 1]);
        let moves = path[1..].iter().map(|&point| (MouseMoved, point));
        let events = [(MouseMoved, first), (MousePressed, first)].into_iter().chain(moves);
        for (kind, [x, y]) in events.chain([(MouseReleased, last)]) {
            let mut event = DispatchMouseEventParams::new(kind, x, y);
            (event.button, event.click_count) = (Some(MouseButton::Left), Some(1));
            self.execute(event);
        }
    }

    pub fn upload(&self, selector: &str, files: &[PathBuf]) {
        self.until(&format!("$({})", json!(selector)));
        let mut upload =
            SetFileInputFilesParams::new(files.iter().map(|file| file.display().to_string()).collect());
        upload.backend_node_id =
            Some(self.runtime.block_on(self.page.find_element(selector)).unwrap().backend_node_id);
        self.execute(upload);
    }

    /// Waits for a download, and takes it out of the downloads folder.
    pub fn downloaded(&self, extension: &str) -> Vec<u8> {
        let file = self.wait_for(extension, || {
            let mut files = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
            files.find(|file| file.extension().is_some_and(|found| found == extension))
        });
        let bytes = fs::read(&file).unwrap();
        fs::remove_file(file).unwrap();
        bytes
    }

    /// A PNG of the window.
    pub fn screenshot(&self) -> Vec<u8> {
        self.runtime.block_on(self.page.screenshot(CaptureScreenshotParams::default())).unwrap()
    }

    fn execute(&self, command: impl Command) {
        self.runtime.block_on(self.page.execute(command)).unwrap();
    }

    fn assert_no_faults(&self) {
        assert_eq!(self.eval::<Vec<String>>("window.faults ?? []"), [""; 0]);
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        let faults: Vec<String> = if thread::panicking() { Vec::new() } else { self.eval("window.faults") };
        self.runtime.block_on(async {
            self.browser.close().await.ok();
            self.browser.wait().await.ok();
        });
        assert_eq!(faults, [""; 0]);
    }
}
