"""Files as people and their tools really save them give the result of clean ones."""
import re

from harness import WALKER, Project, ProjectTest, script

CLIP = script(extra='aac.clip("made").own_file().toggle("Head/Hat", true).muscle("Spine Front-Back").linear(0, 0).linear(1, 1);')
META = "fileFormatVersion: 2\nguid: " + "ab" * 16 + "\n"
FORMS = {
    "BOM": lambda name, text: "\ufeff" + text,
    "CRLF": lambda name, text: text.replace("\n", "\r\n"),
    "CR": lambda name, text: text.replace("\n", "\r"),
    "no last line end": lambda name, text: text.rstrip("\n"),
    "blank lines and trailing spaces": lambda name, text: text.replace("\n", "  \n\n"),
    # YAML cannot be indented with tabs.
    "tabs": lambda name, text: text if name.endswith(("anim", "ontroller", "meta")) else re.sub(r"(?m)^ +| (?==)|(?<=[\d=]) (?=[-\d])", "\t", text),
}


class SavedForms(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project.save("made.rhai", CLIP)
        self.project.build()
        self.made = {name: content.decode() for name, content in self.project.outputs().items()}

    def build(self, form=lambda name, text: text, folder="in", slash="/", spell=lambda extension: extension):
        def path(stem, extension):
            return f"{folder}{slash}{stem}.{spell(extension)}"

        def quoted(text):
            return '"' + text.replace("\\", "\\\\") + '"'

        files = {
            "sinew.toml": f'name = "Forms"\n\n[[rule]]\n  sources = [{quoted(f"{folder}{slash}*.bvh")}, {quoted(path("fx", "rhai"))}]\n  out = ""\n  loop = true\n',
            path("walk", "bvh"): WALKER,
            path("walk", "bvh") + ".meta": META + "ModelImporter:\n  animations:\n    clipAnimations:\n    - name: Part\n      takeName: walk\n      firstFrame: 2\n      lastFrame: 9\n",
            f"{folder}/walk.bonemap": "# No toes\nLeftToes =\nRightToes =\n",
            path("names", "rhai"): '// A module.\nexport const NAME = "Named";\n',
            path("clip", "anim"): self.made["made@made.anim"], path("clip", "anim") + ".meta": META,
            path("old", "controller"): self.made["made.controller"].replace("m_Name: Base", "m_Name: Old"),
            path("fx", "rhai"): script(extra=f'import {quoted(path("names", "rhai").removeprefix(folder + slash))} as names;\nlayer.state(names::NAME).set_motion(aac.asset({quoted(path("clip", "anim"))}));\n'
                                             f'layer.state("Walk").set_motion(aac.model_clip({quoted(path("walk", "bvh"))}, #{{ name: "Walk" }}));\ncontroller.merge({quoted(path("old", "controller"))});\n'
                                       ).replace("let layer = aac.new_controller()", "let controller = aac.new_controller();\nlet layer = controller"),
        }
        with Project(folder) as project:
            for name, text in files.items():
                project.save(name.replace("\\", "/"), form(name, text))
            project.build()
            return {name: content for name, content in project.outputs().items() if name != ".sinew-outputs"}

    def test_each_form_gives_the_same_bytes(self):
        clean = self.build()
        self.assertEqual(sorted(name for name in clean if "meta" not in name), ["fx.controller", "fx@Walk.anim", "walk.anim"])
        others = {**{name: {"form": form} for name, form in FORMS.items()}, "upper case": {"spell": str.upper}, "backslashes": {"slash": "\\"},
                  "spaces and Japanese": {"folder": "私の アバター é"}}
        for name, settings in others.items():
            with self.subTest(name):
                self.assertTrue(self.build(**settings) == clean)
