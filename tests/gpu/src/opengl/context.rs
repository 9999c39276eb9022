//! An OpenGL context without a window.

use std::sync::LazyLock;

use khronos_egl as egl;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

static EGL: LazyLock<egl::DynamicInstance<egl::EGL1_5>> = LazyLock::new(|| {
    // SAFETY: the system's libEGL is what its name says.
    unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }.expect("libEGL is installed")
});

/// Which driver interface a context has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// OpenGL ES 3.2.
    Gles,
    /// OpenGL 4.5, core profile.
    Gl,
}

/// Dropping it frees every object that was made in it.
pub(super) struct Context {
    display: egl::Display,
    context: egl::Context,
    api: egl::Enum,
    gl: glow::Context,
}

impl Context {
    pub fn new(driver: Driver) -> Self {
        let (api, renderable, [major, minor]) = match driver {
            Driver::Gles => (egl::OPENGL_ES_API, egl::OPENGL_ES3_BIT, [3, 2]),
            Driver::Gl => (egl::OPENGL_API, egl::OPENGL_BIT, [4, 5]),
        };
        // SAFETY: this platform has no native display to point at.
        let display = unsafe {
            EGL.get_platform_display(
                PLATFORM_SURFACELESS_MESA,
                egl::DEFAULT_DISPLAY,
                &[egl::ATTRIB_NONE],
            )
        };
        let display = display.expect("Mesa's EGL is installed");
        EGL.initialize(display).and_then(|_| EGL.bind_api(api)).expect("EGL starts");
        let wanted =
            [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, renderable, egl::NONE];
        let config = EGL
            .choose_first_config(display, &wanted)
            .ok()
            .flatten()
            .expect("EGL has a configuration");
        let version =
            [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor, egl::NONE];
        let context = EGL
            .create_context(display, config, None, &version)
            .expect("the driver has this version");
        EGL.make_current(display, None, None, Some(context)).expect("a context needs no surface");
        let load = |name: &str| {
            EGL.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _)
        };
        // SAFETY: the context is current, and the addresses are its functions.
        Self { display, context, api, gl: unsafe { glow::Context::from_loader_function(load) } }
    }

    /// A function that glow lacks.
    pub fn function(&self, name: &str) -> extern "system" fn() {
        EGL.get_proc_address(name).unwrap_or_else(|| panic!("the driver has no `{name}`"))
    }

    /// Makes the context current, so that a test can hold several.
    pub fn current(&self) -> &glow::Context {
        let bound = EGL
            .bind_api(self.api)
            .and_then(|()| EGL.make_current(self.display, None, None, Some(self.context)));
        bound.expect("the context is alive");
        &self.gl
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = EGL.make_current(self.display, None, None, None);
        let _ = EGL.destroy_context(self.display, self.context);
    }
}
