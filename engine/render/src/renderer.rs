//! Puts a picture together from its cameras' views and the game's widgets.

use std::time::Duration;

use glam::{UVec2, Vec2};
use tenon_schema::{Camera, CameraRole};
use tenon_stage::{Stage, View, ViewSource};

use crate::context::{RenderContext, ScreenDraw};
use crate::frame::FrameUniform;
use crate::pipelines::{PipelineKey, ScreenPass};
use crate::scene::ViewRenderer;
use crate::widgets::{self, WidgetPass};
use crate::{Options, Quality, Target};

/// The longest side of a camera's texture.
const MAX_RESOLUTION: u32 = 4096;

/// Draws stages. It keeps the GPU's copies of what it has drawn, and sends only what has changed
/// since it last drew the same stage.
pub struct Renderer {
    context: RenderContext,
    quality: Quality,
    views: ViewRenderer,
    widgets: Option<WidgetPass>,
}

/// What one picture took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderStats {
    /// The entities left in view after culling.
    pub visible: usize,
    /// The draw calls for meshes, in all passes.
    pub draws: usize,
    /// The particles that were drawn.
    pub particles: usize,
    /// The draw calls for widgets.
    pub widget_draws: usize,
    /// The widgets whose text had to be shaped.
    pub shaped_texts: usize,
    /// The bytes of matrices, colours and parameters sent to the GPU.
    pub uploaded_bytes: usize,
}

/// A picture that is being put together.
struct Picture<'a> {
    stage: &'a Stage,
    target: &'a Target,
    /// The targets that its other cameras have drawn into.
    used: Vec<Target>,
    stats: RenderStats,
}

impl Renderer {
    /// A renderer on a device with wgpu's default limits. It needs no optional features.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, quality: Quality) -> Self {
        let context = RenderContext::new(device, queue, quality);
        Self {
            views: ViewRenderer::new(&context, quality.shadow_size),
            context,
            quality,
            widgets: None,
        }
    }

    /// A target for this renderer. Each side is brought to within 1 and the device's limit.
    pub fn target(&self, size: [u32; 2]) -> Target {
        Target::new(&self.context.device, size, self.quality.samples())
    }

    /// Submits the work of drawing `stage` into `target`, and does not wait for it.
    pub fn render(
        &mut self,
        stage: &Stage,
        view: &View,
        options: &Options,
        target: &Target,
    ) -> RenderStats {
        let mut picture = Picture {
            stage,
            target,
            used: Vec::new(),
            stats: RenderStats::default(),
        };
        self.draw_camera_textures(&mut picture, options);
        let is_game = view.source == ViewSource::Game;
        match stage
            .camera_of(view)
            .filter(|it| is_game && it.screen_part() != (Vec2::ZERO, Vec2::ONE))
        {
            Some(camera) => {
                self.clear_to_black(target);
                self.stack(&mut picture, camera, view, options);
            }
            None => (self.views).draw(
                &mut self.context,
                (stage, view, options),
                target,
                &mut picture.stats,
            ),
        }
        for (entity, camera) in stage
            .cameras(CameraRole::Stacked)
            .into_iter()
            .filter(|_| is_game)
        {
            if let Some(view) = stage.camera_view(entity, view.aspect) {
                self.stack(&mut picture, camera, &view, &options_of(camera, options));
            }
        }
        self.draw_widgets(&mut picture, view, options);
        target.spares.replace(picture.used);
        self.context.cache.sweep();
        picture.stats
    }

    /// As [`Renderer::render`], but waits for each pass, and returns the names and the times of those that ran.
    pub fn time_passes(
        &mut self,
        stage: &Stage,
        view: &View,
        options: &Options,
        target: &Target,
    ) -> Vec<(&'static str, Duration)> {
        self.context.pass_times = Some(Vec::new());
        self.render(stage, view, options, target);
        self.context.pass_times.take().unwrap_or_default()
    }

    /// A camera draws into a target of its own first, so one that sees its texture sees its last picture.
    fn draw_camera_textures(&mut self, picture: &mut Picture, options: &Options) {
        let cameras = picture.stage.cameras(CameraRole::Texture);
        let size = |camera: &Camera| {
            camera
                .resolution
                .clamp(UVec2::ONE, UVec2::splat(MAX_RESOLUTION))
                .to_array()
        };
        self.context.cache.set_cameras(&Vec::from_iter(
            cameras.iter().map(|(entity, it)| (*entity, size(it))),
        ));
        for (entity, camera) in cameras {
            let texture = self.context.cache.camera_picture(entity).cloned();
            if let Some((view, texture)) = picture.stage.camera_view(entity, 1.0).zip(texture) {
                let drawn =
                    self.draw_apart(picture, &view, &options_of(camera, options), size(camera));
                let mut commands = self.context.commands();
                self.context.cover(
                    &mut commands,
                    ScreenDraw::new(ScreenPass::Copy, &drawn, &texture),
                );
                self.context.submit(commands);
            }
        }
    }

    /// Lays a camera's view over its part of the picture.
    fn stack(&mut self, picture: &mut Picture, camera: &Camera, view: &View, options: &Options) {
        let ((corner, size), whole) = (
            camera.screen_part(),
            UVec2::from(picture.target.size()).as_vec2(),
        );
        let [min, max] = [corner, corner + size].map(|it| (it * whole).round().min(whole));
        let size = max - min;
        if size.min_element() < 1.0 {
            return;
        }
        let drawn = self.draw_apart(picture, view, options, size.as_uvec2().into());
        let (mut commands, draw) = (
            self.context.commands(),
            ScreenDraw::new(ScreenPass::Stack, &drawn, picture.target.linear_view()),
        );
        self.context.cover_part(&mut commands, draw, |pass| {
            pass.set_viewport(min.x, min.y, size.x, size.y, 0.0, 1.0)
        });
        self.context.submit(commands);
    }

    fn draw_apart(
        &mut self,
        picture: &mut Picture,
        view: &View,
        options: &Options,
        size: [u32; 2],
    ) -> wgpu::TextureView {
        let index = picture
            .used
            .iter()
            .position(|it| it.size() == size)
            .unwrap_or_else(|| {
                let kept = picture
                    .target
                    .spares
                    .borrow_mut()
                    .extract_if(.., |it| it.size() == size)
                    .next();
                picture.used.push(kept.unwrap_or_else(|| self.target(size)));
                picture.used.len() - 1
            });
        let target = &picture.used[index];
        let view = View {
            aspect: target.aspect(),
            ..*view
        };
        self.views.draw(
            &mut self.context,
            (picture.stage, &view, options),
            target,
            &mut picture.stats,
        );
        target.linear_view().clone()
    }

    fn clear_to_black(&mut self, target: &Target) {
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            store: wgpu::StoreOp::Store,
        };
        let picture = wgpu::RenderPassColorAttachment {
            view: target.linear_view(),
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let mut commands = self.context.commands();
        self.context.begin(
            &mut commands,
            0,
            &wgpu::RenderPassDescriptor {
                color_attachments: &[Some(picture)],
                ..Default::default()
            },
        );
        self.context.submit(commands);
    }

    fn draw_widgets(&mut self, picture: &mut Picture, view: &View, options: &Options) {
        let (context, target) = (&mut self.context, picture.target);
        let widgets = widgets::shown(picture.stage, view, options, target);
        if widgets.is_empty() {
            return;
        }
        let painter = self.widgets.get_or_insert_with(|| {
            WidgetPass::new(&context.device, &context.queue, &context.layouts.widgets)
        });
        let runs = painter.prepare(&widgets, picture.stage, options, target, &mut context.cache);
        (context.buffers.frame).write(
            &context.device,
            &context.queue,
            &[FrameUniform::of_size(target.size())],
        );
        let mut commands = context.commands();
        let mut pass = context.begin_over(&mut commands, target.encoded_view());
        if context.pipelines.set(&mut pass, PipelineKey::Widgets, None) {
            painter.record(&mut pass, &runs);
        }
        drop(pass);
        context.time(&mut commands, "widgets");
        context.submit(commands);
        (picture.stats.widget_draws, picture.stats.shaped_texts) =
            (runs.len(), painter.shaped_texts());
    }
}

/// What a camera other than the picture's own draws.
fn options_of(camera: &Camera, options: &Options) -> Options<'static> {
    Options {
        sky: !camera.transparent,
        effect_preview: options.effect_preview,
        ..Options::default()
    }
}
