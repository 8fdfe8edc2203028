//! Pictures with no window.

use std::sync::Arc;

use glam::Affine3A;
use image::RgbaImage;
use tenon_assets::{Model, ModelPart};
use tenon_stage::{Lens, Stage, View};

use crate::{DeviceWatch, Gpu, Options, Quality, RenderError, Renderer};

/// A renderer with a device of its own. Keep it between pictures: the first compiles shaders.
pub struct Headless {
    gpu: Gpu,
    renderer: Renderer,
    /// If it has opened the device itself, and so can open another.
    watch: Option<DeviceWatch>,
}

impl Headless {
    /// Opens the best adapter, at the highest quality. It opens it again if the device is lost.
    pub fn new() -> Result<Self, RenderError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = Gpu::open(&instance, None)?;
        let watch = Some(DeviceWatch::new(&gpu.device));
        Ok(Self {
            watch,
            ..Self::on(gpu, Quality::HIGH)
        })
    }

    /// Uses a device that is already open.
    pub fn on(gpu: Gpu, quality: Quality) -> Self {
        Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue, quality),
            gpu,
            watch: None,
        }
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Draws `stage` and waits for the sRGB pixels. Call [`Stage::finish_loading`] first, or models
    /// may be absent.
    pub fn render(
        &mut self,
        stage: &Stage,
        view: &View,
        size: [u32; 2],
        options: &Options,
    ) -> Result<RgbaImage, RenderError> {
        if self.watch.as_ref().is_some_and(DeviceWatch::is_lost) {
            *self = Self::new()?;
        }
        let target = self.renderer.target(size);
        if target.size() != size {
            let ([width, height], max) = (size, self.gpu.device.limits().max_texture_dimension_2d);
            return Err(RenderError::BadSize { width, height, max });
        }
        self.renderer.render(stage, view, options, &target);
        target.read(&self.gpu.device, &self.gpu.queue)
    }

    /// A square picture of `model` on a clear background, with premultiplied alpha.
    pub fn thumbnail(&mut self, model: Arc<Model>, side: u32) -> Result<RgbaImage, RenderError> {
        // Shadows are made for things of about this size.
        let scale = 1.0 / model.bounds().radius().max(1e-6);
        let fit = Affine3A::from_scale(glam::Vec3::splat(scale))
            * Affine3A::from_translation(-model.bounds().center);
        let parts = model.parts().iter().map(|part| ModelPart {
            model_from_part: fit * part.model_from_part,
            ..part.clone()
        });
        let fitted = Model::new(model.tree().clone(), parts.collect());
        let stage = Stage::of_model(Arc::new(fitted));
        let view = View {
            lens: Lens::Perspective { fov_y_radians: 0.5 },
            ..stage.overview(1.0)
        };
        let bounds = stage.total_bounds();
        let view = bounds.map_or(view, |bounds| view.framing(bounds));
        let options = Options {
            sky: false,
            ..Options::default()
        };
        self.render(&stage, &view, [side; 2], &options)
    }
}
