using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Sinew.Core
{
    /// <summary>A Unity project's commands. They wait for the program, and throw SinewException.</summary>
    public sealed class Project
    {
        /// <summary>The folder that holds Assets.</summary>
        public readonly string Root;

        /// <summary>Empty to look in the usual places.</summary>
        public string Program;

        public Project(string root, string program) => (Root, Program) = (root, program);

        public bool IsSetUp => File.Exists(Path.Combine(Root, "sinew.toml"));

        public void SetUp() => Run("init", ".");

        // They are kept in the manifest, so that CI builds what the editor does.
        public Settings ReadSettings() => Configure();
        public Settings SetWriteDefaults(bool isOn) => Configure(isOn ? "--write-defaults" : "--no-write-defaults");
        public Settings SetOutputFolder(string folder) => Configure("--out", Absolute(folder));

        /// <summary>Gives the script's controller the GUID of an existing one. Returns what was done.</summary>
        public string TakeOver(string controller, string script) => Run("adopt", Absolute(controller),
                                                                        Absolute(script));

        public void StopDaemon() => Run("stop", ".");
        public void OpenInspector() => Run("ui", ".");

        public Inspection Inspect(string path, IEnumerable<double> times)
        {
            string list = string.Join(",", times.Select(time => time.ToString("R", CultureInfo.InvariantCulture)));
            return Json<Inspection>.Parse(Run("inspect", "--json", "--times", list, Absolute(path)));
        }

        Settings Configure(params string[] flags)
        {
            return Json<Settings>.Parse(Run(new[] { "config", ".", "--json" }.Concat(flags).ToArray()));
        }

        // So that no name can be taken for a flag.
        string Absolute(string path) => Path.Combine(Root, path);

        string Run(params string[] arguments) => Child.Run(Program, Root, arguments);
    }
}
