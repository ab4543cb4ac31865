"""Random changes to a project, of the kinds that people and their tools make."""
import os
import shutil

from harness import WALKER, repeat_motion, script

FOLDERS = ("", "a/", "a/b/", "c d/")
MANIFESTS = ("", "write_defaults = true", 'exclude = ["a"]', '[[rule]]\nsources = "**"\ntolerance = 1', '[[rule]]\nsources = "**/*.rhai"\nout = "x"',
             '[[rule]]\nsources = "**"\n[[rule]]\nsources = "a/**/*.bvh"\nout = ""\nformat = "glb"', '[[rule]]\nsources = "c d"\n[[rule]]\nsources = "*.*"')
EXTRAS = ("", "", 'import "m" as m; layer.state(m::NAME);', 'layer.state("M").set_motion(aac.model_clip("s0.bvh", #{}));', "(",
          'layer.state("G").set_motion(aac.asset("Generated/s1.anim"));', 'aac.clip("own").own_file().toggle("A", true);', 'aac.int_param("Unused");')


class Changer:
    def __init__(self, project, chance):
        self.project, self.chance = project, chance

    def change(self):
        kinds = [self.write_script] * 4 + [self.write_clip] * 3 + [self.write_module] * 2 + [
            self.write_side_file, self.edit_in_place, self.edit_through_hard_link, self.delete, self.delete, self.rename, self.rename,
            self.move_folder, self.write_manifest, self.harm_output, self.link]
        kind = self.chance.choice(kinds)
        kind()
        return kind.__name__

    def name(self):
        return self.chance.choice(FOLDERS) + self.chance.choice(("s0", "s1", "S1", "s1@own"))

    def existing(self, pattern="*.*"):
        found = sorted(path for folder in FOLDERS for path in (self.project / folder).glob(pattern) if path.name[0] != "." and not path.is_dir())
        return self.chance.sample(found, min(1, len(found)))

    def write_script(self):
        self.project.save(self.name() + ".rhai", script(2, self.chance.choice((0.25, 0.75)), self.chance.choice(EXTRAS)))

    def write_clip(self):
        self.project.save(self.name() + ".bvh", "".join(repeat_motion(WALKER, self.chance.choice((3, 5, 200)))))

    def write_module(self):
        self.project.save(self.chance.choice(FOLDERS) + "m.rhai", f'export const NAME = "N0.{self.chance.choice((25, 75))}";')

    def write_side_file(self):
        for clip in self.existing("*.bvh"):
            self.project.save(clip.with_suffix(".bonemap"), self.chance.choice(("LeftToes =", "Neck =", "nonsense")))

    def write_manifest(self):
        self.project.save("sinew.toml", self.chance.choice(MANIFESTS))

    def edit_in_place(self, through=None):
        """Its size and date stay, as after `rsync -t`."""
        for path in filter(os.path.exists, self.existing("*.rhai")):
            before, text = path.stat(), path.read_text()
            if through:
                through.hardlink_to(path.resolve())
            (through or path).write_text(text.replace("0.25", "0.75") if "0.25" in text else text.replace("0.75", "0.25"))
            os.utime(through or path, ns=(before.st_atime_ns, before.st_mtime_ns))
            if through:
                through.unlink()

    def edit_through_hard_link(self):
        self.edit_in_place(self.project.outside / "twin")

    def delete(self):
        for path in self.existing():
            path.unlink()

    def rename(self):
        for path in self.existing("[sSm]*.[rb][hv]*"):
            target = self.project / (self.name() + path.suffix)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)

    def move_folder(self):
        old, new = self.chance.sample([self.project / "a", self.project / "c d"], 2)
        shutil.rmtree(new, ignore_errors=True)
        if old.exists():
            old.rename(new)

    def link(self):
        """To a file that may come later."""
        path = self.project / "link.rhai"
        path.unlink(missing_ok=True)
        path.symlink_to(self.name() + ".rhai")

    def harm_output(self):
        outputs = self.project.assets()
        if outputs:
            path = self.project / "Generated" / self.chance.choice(outputs)
            self.chance.choice((lambda: path.unlink(missing_ok=True), lambda: path.with_name(path.name + ".meta").unlink(missing_ok=True)))()
