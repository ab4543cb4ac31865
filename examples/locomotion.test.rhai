// Scenarios for locomotion.rhai. Run them with `sinew test examples`.
test("a jump goes through the air and lands", || {
    let hero = animator("locomotion.rhai");
    hero.trigger("Jump").step().expect_state("Leaping").expect_param("Jump", false);
    hero.set("Grounded", false).advance(1).expect_state("Falling");
    hero.set("Grounded", true).step().expect_state("Landing");
    hero.advance_until("Moving", 0.5);
});

test("a second jump can start from the landing", || {
    let hero = animator("locomotion.rhai");
    hero.set("Grounded", false).advance(0.5).expect_state("Falling");
    hero.set("Grounded", true).advance(0.1).trigger("Jump").step().expect_state("Leaping");
});

test("walking moves the character and sounds its steps", || {
    let hero = animator("locomotion.rhai");
    hero.set("Speed", 1.4).advance(3.2);
    hero.expect_event("Step", 3).expect_root_position([0, 0, 396], 5); // The capture is in centimetres.
});

test("a wave raises the right arm, and the legs walk on", || {
    let hero = animator("locomotion.rhai");
    hero.set("Speed", 1.4).trigger("Wave").advance(0.6);
    hero.expect_state("Greeting").expect_state("Moving").expect_muscle("Right Arm Down-Up", 0.8);
    expect(hero.position("RightHand")[1] > hero.position("Head")[1], "the hand to be above the head");
    hero.advance_until("Free");
});
