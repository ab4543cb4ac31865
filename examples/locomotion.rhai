// A game character that walks, jumps and waves, with a variant that limps. Its clips are cut from one capture.
let aac = AnimatorAsCode();
aac.system_name("Hero").asset_key("Hero_").write_defaults(true);
aac.transition_defaults().duration(0.15);
let controller = aac.new_controller();

let speed = aac.float_param("Speed");
let grounded = aac.bool_param("Grounded", true);
let jump = aac.trigger_param("Jump");
let wave = aac.trigger_param("Wave");

const CAPTURE = "mocap/walker.bvh";
let stand = aac.model_clip(CAPTURE, #{ name: "Stand", start: 0, end: 0, root_motion: "remove" });
let walk = aac.model_clip(CAPTURE, #{ name: "Walk", wrap: "loop", events: [#{ time: 0.25, function: "Step" }] });
let move = aac.blend_tree("move")
    .simple_1d(speed)
    .add_motion(stand, 0)
    .add_motion(walk, 1.4)
    .add_motion(walk, 2.8, #{ speed: 2 });

fn knees(aac, name, stretch, seconds) {
    let clip = aac.clip(name);
    clip.muscle("RootT.y").hold(0.85 + 0.15 * stretch, seconds);
    for side in ["Left", "Right"] { clip.muscle(`${side} Lower Leg Stretch`).hold(stretch, seconds); }
    clip
}

let base = controller.layer("Base");
let moving = base.state("Moving").set_motion(move).foot_ik();
let air = base.sub_machine("Air").right_of(moving);
let falling = air.state("Falling").set_motion(knees(aac, "tucked", 0.3, 1));
let leaping = air.state("Leaping").over(falling).set_motion(knees(aac, "extended", 1.0, 0.2));
let landing = air.state("Landing").under(falling).set_motion(knees(aac, "crouched", -0.2, 0.25)).tagged("Busy");

moving.transition_to(leaping).when(jump && grounded).duration(0.05);
moving.transition_to(air).when(!grounded);
leaping.transition_to(falling).exit_time(1);
falling.transition_to(landing).when(grounded).duration(0.05);
landing.transition_to(leaping).when(jump);
landing.exits().exit_time(0.8).interruption("destination");
air.transition_to(moving);

let waving = aac.clip("wave");
waving.muscle("Right Arm Down-Up").eased(0, -0.5).eased(0.3, 0.8).eased(1.2, 0.8).eased(1.5, -0.5);
waving.muscle("Right Forearm Stretch").eased(0.3, 0).eased(0.6, 0.5).eased(0.9, 0).eased(1.2, 0.5);
let arm = controller.layer("Arm").mask(aac.mask("arm").body_parts(["right_arm", "right_fingers"]));
let free = arm.state("Free");
let greeting = arm.state("Greeting").set_motion(waving);
free.transition_to(greeting).when(wave);
greeting.transition_to(free).exit_time(0.9);

let limp = aac.model_clip(CAPTURE, #{ name: "Limp", wrap: "loop", mirror: true, length: 1.6 });
aac.override_controller("Wounded").replace(walk, limp);
