//! Opening a device, for callers that have none, and noticing when one is lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The machine has no usable graphics driver.
    #[error(
        "no graphics adapter was found; install a Vulkan, Metal or DirectX 12 driver \
         (with no GPU, on Debian: `sudo apt install mesa-vulkan-drivers`): {0}"
    )]
    NoAdapter(#[from] wgpu::RequestAdapterError),
    /// The adapter would not open.
    #[error("cannot open the graphics device: {0}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
    /// The picture asked for is empty or too large.
    #[error("cannot draw {width} x {height} pixels: each side must be from 1 to {max}")]
    BadSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
        /// The longest side that the device allows.
        max: u32,
    },
    /// The device did not finish.
    #[error("the graphics device did not finish the picture: {0}")]
    Unfinished(#[from] wgpu::PollError),
    /// The finished picture could not be copied from the device.
    #[error("cannot read the picture from the graphics device: {0}")]
    Unreadable(#[from] wgpu::MapRangeError),
}

/// An open graphics device.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The hardware or software behind it.
    pub adapter: wgpu::Adapter,
    /// Makes resources.
    pub device: wgpu::Device,
    /// Runs work.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter, among those that can show `surface` if there is one.
    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self {
            adapter,
            device,
            queue,
        })
    }
}

/// Hears when a device is lost, as when its driver is reset. All that was made on it is then useless.
#[derive(Clone, Debug, Default)]
pub struct DeviceWatch(Arc<AtomicBool>);

impl DeviceWatch {
    /// A device has one watch, so this replaces any other.
    pub fn new(device: &wgpu::Device) -> Self {
        let watch = Self::default();
        let is_lost = watch.0.clone();
        device.set_device_lost_callback(move |reason, cause| {
            if reason != wgpu::DeviceLostReason::Destroyed {
                tracing::warn!("the graphics device was lost: {cause}");
            }
            is_lost.store(true, Ordering::Relaxed);
        });
        watch
    }

    /// Whether it has been lost.
    pub fn is_lost(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_with_no_adapter_is_told_what_to_install() {
        let backends = wgpu::Backends::empty();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let error = Gpu::open(&instance, None).unwrap_err();
        assert!(error.to_string().contains("mesa-vulkan-drivers"));
    }
}
