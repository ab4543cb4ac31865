// The package's core against the real program. tests/e2e/test_unity.py runs each scenario in a project of its own.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;
using Sinew.Core;

sealed class Scenarios : IEditor
{
    readonly List<string> heard = new();
    readonly Project project;
    Link link;

    Scenarios(string root, string program)
    {
        project = new Project(root, program);
        project.SetUp();
        link = new Link(project, this, "") { GeneratesOnSave = true };
    }

    static void Main(string[] arguments)
    {
        // As for a user whose numbers have commas.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = culture;
        var scenarios = new Scenarios(arguments[1], arguments[2]);
        typeof(Scenarios).GetMethod(arguments[0]).Invoke(scenarios, null);
        scenarios.link.Dispose();
    }

    void IEditor.Import(IReadOnlyCollection<string> paths) => heard.AddRange(paths.Select(path => "import " + path));
    void IEditor.NoticeRemovals() => heard.Add("removals");
    void IEditor.Log(Line diagnostic) => heard.Add(ConsoleText.Rich(diagnostic, "/root"));
    void IEditor.LogFault(string message) => heard.Add("fault " + message);

    static void Require(bool condition, object detail)
    {
        if (!condition) throw new Exception(detail?.ToString());
    }

    void Until(Func<bool> condition)
    {
        for (var clock = Stopwatch.StartNew(); !condition(); Thread.Sleep(2))
        {
            Require(clock.Elapsed.TotalSeconds < 30, "waited in vain, and heard: " + string.Join(" | ", heard));
            link.Update();
        }
    }

    // Exactly these, as parts of lines and in any order.
    void Expect(params string[] parts)
    {
        Until(() => parts.All(part => heard.Any(line => line.Contains(part))));
        Require(heard.All(line => parts.Any(line.Contains)) && heard.Count(line => line != "removals") <= parts.Length,
                string.Join(" | ", heard));
        heard.Clear();
    }

    string Read(string path) => File.ReadAllText(Path.Combine(project.Root, path));

    void Save(string path, string text)
    {
        File.WriteAllText(project.Root + "/.saving", text);
        File.Move(project.Root + "/.saving", Path.Combine(project.Root, path), true);
    }

    void Edit(string name) => Save($"Assets/{name}.rhai", Read($"Assets/{name}.rhai").Replace("State 1", "State 1x"));
    void ExpectFirstBuild() => Expect("import Assets/Generated/a.controller",
                                      "import Assets/Generated/歩く b.controller");

    void ReloadDomain(Action meanwhile)
    {
        string saved = link.Save();
        link.Dispose();
        meanwhile();
        link = new Link(project, this, saved) { GeneratesOnSave = true };
    }

    string Status(string key) =>
        Regex.Match(Child.Run(project.Program, project.Root, "status", "--json"), $"\"{key}\":(\\d+)").Groups[1].Value;

    public void OnlyWhatChangedIsImported()
    {
        ExpectFirstBuild();
        Save("Assets/歩く b.rhai", Read("Assets/歩く b.rhai") + "// The same controller.\n");
        Edit("a");
        Expect("import Assets/Generated/a.controller");
        File.Delete(project.Root + "/Assets/a.rhai");
        Expect("removals");
        Require(link.State.Sources.Keys.Count(name => name != ".") == 1, link.Save());
    }

    public void DiagnosticsLinkToTheirLinesAndStayText()
    {
        ExpectFirstBuild();
        Save("Assets/a.rhai", "\n  throw \"<b>{0}\";");
        Expect("<a href=\"/root/Assets/a.rhai\" line=\"2\">Assets/a.rhai(2,3)</a>: the script threw: <\u200Bb>{0}");
        Require(link.State.Sources["Assets/a.rhai"].HasFailed &&
                    link.State.Sources["Assets/a.rhai"].Artifacts.Length == 1,
                link.Save());
        Save("Assets/q\".rhai", "(");
        Until(() => heard.Count > 0);
        Require(!heard[0].Contains("<a"), heard[0]);
    }

    public void ADomainReloadLosesAndRepeatsNothing()
    {
        ExpectFirstBuild();
        Save("Assets/c.rhai", "(");
        Expect("[script-syntax]");
        ReloadDomain(() =>
                         Require(SpinWait.SpinUntil(() => Status("subscribers") == "0", 30000), "the child lives on"));
        Require(link.State.Cursor != null && link.State.Sources["Assets/c.rhai"].Diagnostics.Count == 1, link.Save());
        ReloadDomain(() => Edit("a"));
        Expect("import Assets/Generated/a.controller");
        Until(() => Status("subscribers") == "1");
    }

    public void ADaemonThatStopsOrIsKilledComesBack()
    {
        ExpectFirstBuild();
        project.StopDaemon();
        Edit("a");
        Expect("import Assets/Generated/a.controller");
        Process.GetProcessById(int.Parse(Status("process_id"))).Kill();
        File.Delete(project.Root + "/Assets/a.rhai");
        Edit("歩く b");
        Expect("the daemon went away", "removals", "import Assets/Generated/歩く b.controller");
        Until(() => link.Fault == null && !link.State.Sources.ContainsKey("Assets/a.rhai"));
    }

    public void AMissingProgramIsSaidOnceAndCanBeMended()
    {
        string program = project.Program;
        foreach (var (path, fault) in new[] { ("", "was not found"), ("/no/sinew", "no sinew program at /no/sinew"),
                                              (project.Root + "/sinew.toml", "cannot be started"),
                                              ("/bin/echo", "does not answer as sinew") })
        {
            project.Program = path;
            link.Reconnect();
            Until(() => link.Fault != null);
            var clock = Stopwatch.StartNew();
            Until(() => clock.Elapsed.TotalSeconds > 0.7);
            Expect(fault);
        }
        project.Program = program;
        link.Reconnect();
        ExpectFirstBuild();
    }

    public void GenerateWorksWithoutADaemonAndSettingsGoInTheManifest()
    {
        link.GeneratesOnSave = false;
        link.Generate();
        ExpectFirstBuild();
        Until(() => !link.IsGenerating);
        Require(!project.ReadSettings().WriteDefaults && project.SetWriteDefaults(true).WriteDefaults,
                Read("sinew.toml"));
        link.Generate();
        ExpectFirstBuild();
        Until(() => !link.IsGenerating);
        Require(Read("Assets/Generated/a.controller").Contains("m_WriteDefaultValues: 1"), "no Write Defaults");
        Require(project.SetOutputFolder("Assets/-Made").OutputFolder == "Assets/-Made", Read("sinew.toml"));
        link.Generate();
        Expect("removals", "import Assets/-Made/a.controller", "import Assets/-Made/歩く b.controller");
        Until(() => !link.IsGenerating);
        project.SetOutputFolder("Elsewhere");
        link.Generate();
        Expect("removals", "outside Assets");
    }

    public void TakingOverImportsTheNewGuid()
    {
        ExpectFirstBuild();
        Save("Assets/Old.controller", "old");
        Save("Assets/Old.controller.meta", "fileFormatVersion: 2\nguid: " + new string('a', 32) + "\n");
        Require(project.TakeOver("Assets/Old.controller", "Assets/a.rhai").Contains("Old.controller.bak"), "no backup");
        Expect("import Assets/Generated/a.controller");
    }

    public void TheCheckTellsAgreementFromDifference()
    {
        Save("Assets/a.rhai",
             Read("Assets/a.rhai") +
                 "aac.clip(\"bend\").own_file().muscle(\"Spine Front-Back\").linear(0, 0).linear(1.5, 0.75);");
        Until(() => link.State.Sources.GetValueOrDefault("Assets/a.rhai")?.Artifacts.Length == 2);
        string[] paths = link.State.Sources["Assets/a.rhai"]
                             .Artifacts.Where(Check.CanCheck)
                             .OrderBy(path => path.EndsWith(".anim"))
                             .ToArray();
        var (controller, clip, check) =
            (new LoadedAsset(), new LoadedAsset { Seconds = 1.5, IsHumanoid = true }, new Check());
        (controller.Counts["states"], clip.Counts["events"]) = (2, 0);
        clip.Muscles["Spine Front-Back"] = time => time / 2;
        check.Add(project, paths[0], controller);
        check.Add(project, paths[1], clip);
        Require(check.Failures == 0 && check.Report.Contains("1 muscles"), check.Report);

        controller.Counts["states"] = 1;
        clip.Muscles["Spine Front-Back"] = time => time / 2 + 0.001 * Math.Sin(Math.PI * time / 1.5);
        check.Add(project, paths[0], controller);
        check.Add(project, paths[1], clip);
        check.Add(project, paths[1], new LoadedAsset { Seconds = 1 });
        check.Add(project, paths[1], null);
        string[] parts = { "2 of 6",       "1 states, not 2", "is off by 0,001", "is missing",
                           "not humanoid", "1 s, not 1,5",    "cannot load" };
        Require(parts.All(check.Report.Contains), check.Report);
    }
}
