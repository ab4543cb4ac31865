"""Times each feature through each interface at three sizes, each ten times the one before. Usage: features.py [BVH_FILE...]"""
import ctypes
import itertools
import os
import shutil
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BUILD, WALKER, Project, api, playback, playback_grpc, repeat_motion  # noqa: E402
from team import Server  # noqa: E402

STATES, FRAMES = (20, 200, 2000), (150, 1500, 15_000)
_edits = itertools.count()


def avatar(states):
    """Unlike the other benchmarks' one long ring: many layers, each with Any State, a sub-machine and a tree."""
    return f"""let aac = AnimatorAsCode(); aac.system_name("A").asset_key("A_"); let controller = aac.new_controller(); // {next(_edits)}
    for n in 0..{states // 10} {{
        let choice = aac.int_param(`Choice${{n}}`); let blend = aac.float_param(`Blend${{n}}`);
        let layer = controller.layer(`Layer ${{n}}`); let inner = layer.sub_machine("Inner");
        let tree = aac.blend_tree(`Tree ${{n}}`).simple_1d(blend);
        for i in 0..9 {{
            let clip = aac.clip(`Clip ${{n}} ${{i}}`).toggle(`Props/${{n}}/${{i}}`, true).blend_shape("Body", `Shape${{n}}`, 0.0, i * 10.0);
            let state = if i < 5 {{ layer.state(`S${{i}}`) }} else {{ inner.state(`S${{i}}`) }};
            layer.any_state().transition_to(state.set_motion(clip)).when(choice == i);
            tree.add_motion(clip, i);
        }}
        layer.any_state().transition_to(layer.state("Mixed").set_motion(tree)).when(choice > 8 || blend > 0.5);
    }}"""


def milliseconds(work, before=lambda: None):
    times = []
    for _ in range(3):
        before()
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def forget(project):
    for folder in (".sinew", "Generated"):
        shutil.rmtree(project / folder, ignore_errors=True)


def through_services(project, source, fresh, server):
    """`fresh` gives the source a content that no cache has."""
    def anew():
        forget(project)
        project.save(source, fresh())

    yield "`build`", milliseconds(lambda: project.run("build"), anew)
    yield "`build --server`", milliseconds(lambda: project.run("build", "--server", server.address), anew)
    yield "`build --remote`, a hit", milliseconds(lambda: project.run("build", "--remote", server.address), lambda: forget(project))
    daemon = project.daemon()
    feed = daemon.settled()
    texts = [fresh() for _ in range(3)]
    yield "A save, through the daemon", milliseconds(lambda: (project.save(source, texts.pop()), feed.report(source, api.SourceReport.STATE_BUILT)))
    artifact = next(artifact for event in daemon.build() for artifact in event.report.artifacts)
    yield "`Download`", milliseconds(lambda: list(daemon.stub.Download(api.DownloadRequest(name=artifact.name, digest=artifact.digest))))
    request = playback.PlayRequest(open={"controller": source}, updates=600, seconds=1 / 60, with_pose=True)
    yield "`Play`: open, and 600 frames", milliseconds(lambda: list(playback_grpc.PlaybackServiceStub(daemon.channel).Play(iter([request]))))
    daemon.stop()


def through_library(path):
    library = ctypes.CDLL(BUILD / "lib/libsinew.so")
    library.sinew_controller_load.restype = library.sinew_animator_create.restype = ctypes.c_void_p

    def play():
        controller = ctypes.c_void_p(library.sinew_controller_load(bytes(path), None))
        animator = ctypes.c_void_p(library.sinew_animator_create(controller, 0))
        assert all(library.sinew_update(animator, ctypes.c_float(1 / 60)) for _ in range(600))
        library.sinew_animator_free(animator)
        library.sinew_controller_free(controller)

    return "C API: load, and 600 frames", milliseconds(play)


def commands(project, *lines):
    for line in lines:
        yield f"`{line}`", milliseconds(lambda: project.run(*line.split()))


def controllers(project, states, server):
    yield from through_services(project, "a.rhai", lambda: avatar(states), server)
    yield through_library(project / "a.rhai")
    shutil.copy(project / "Generated/a.controller", project.root)
    yield from commands(project, "lint a.rhai", "lint a.controller", "inspect a.controller", "inspect --dot a.rhai", "decompile a.controller", "dump a.rhai",
                        "simulate a.rhai --seconds 10", "simulate a.controller --seconds 10 -o b.anim", "why a.rhai", "cache verify")
    test = 'test("t", || {{ let a = animator("a.rhai"); for i in 0..9 {{ a.set("Choice0", i).advance(1); }} }}); // {}'
    yield "`test --coverage`", milliseconds(lambda: project.run("test", "--coverage"), lambda: project.save("a.test.rhai", test.format(next(_edits))))


def clips(project, frames, server, capture):
    text = "".join(repeat_motion(capture, frames, "0.03"))
    yield from through_services(project, "a.bvh", lambda: text.replace("Time: 0.03", f"Time: 0.03{next(_edits):04}"), server)
    yield through_library(project / "a.bvh")
    project.save("b.bvh", WALKER)
    yield from commands(project, "inspect a.bvh", "pose a.bvh --times 1,2,3", *(f"convert a.bvh -o a.{kind}" for kind in ("anim", "glb", "tanim", "sclip")),
                        "convert a.bvh --format generic -o b.anim", "convert a.bvh --target b.bvh --foot-ik -o b.glb", "convert a.bvh --plant-feet -o b.glb",
                        "convert a.anim --model a.bvh -o b.glb", "convert a.tanim --model a.bvh -o b.glb", "convert a.sclip -o b.anim", "convert a.glb -o b.anim")


def table(title, sizes, rows_of):
    columns = []
    for size in sizes:
        with Project() as project:
            columns.append(dict(rows_of(project, size)))
    print(f"| {title} | {' | '.join(f'{size:,}' for size in sizes)} |\n|---|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:,.0f}' for column in columns)} |", flush=True)


def main():
    capture = max((Path(name).read_text() for name in sys.argv[1:]), key=len, default=WALKER)
    with Project() as home:
        os.environ["SINEW_TOKEN"] = home.run("token", "create", "--data", "server", "--role", "write", program="sinewd").stdout.strip()
        server = Server(home, home / "server")
        table("Milliseconds, by states", STATES, lambda project, size: controllers(project, size, server))
        table("Milliseconds, by frames", FRAMES, lambda project, size: clips(project, size, server, capture))


main()
