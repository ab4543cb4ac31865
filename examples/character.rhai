// A character that walks, smiles, and has a toggle for each of its props.
let aac = AnimatorAsCode();
aac.system_name("Character");
aac.asset_key("Character_");
let controller = aac.new_controller();

let speed = aac.float_param("Speed", 0.0);
let walk = aac.AnimationStore("Generated/Clips").clip("walker");
let moving = controller.layer("Moving");
let idle = moving.state("Idle", 0, 0);
let walking = moving.state("Walking", 1, 0).set_clip(walk);
idle.transition_to(walking).when(speed > 0.1).duration(0.25);
walking.transition_to(idle).when(speed < 0.05).duration(0.25);

let smile = aac.blend_tree("smile").simple_1d(aac.float_param("Smile", 0.0));
smile.add_motion(aac.clip("neutral").blend_shape("Body", "Smile", 0.0, 0.0), 0.0);
smile.add_motion(aac.clip("beaming").blend_shape("Body", "Smile", 0.0, 100.0), 1.0);
controller.layer("Face").state("Smile", 0, 0).set_motion(smile);

fn add_toggle(aac, controller, name, path) {
    let shown = aac.bool_param(name, false);
    let layer = controller.layer(name);
    let off = layer.state("Off", 0, 0).set_clip(aac.clip(`${name}_off`).toggle(path, false));
    let on = layer.state("On", 0, 1).set_clip(aac.clip(`${name}_on`).toggle(path, true));
    off.transition_to(on).when(shown == true);
    on.transition_to(off).when(shown == false);
}

for prop in ["Hat", "Glasses", "Backpack"] {
    add_toggle(aac, controller, prop, `Props/${prop}`);
}
