fn main() {
    chamfer::BuildScript::new("shaders").options(["--target=spirv"]).bytemuck().run();
}
