using System;
using System.Collections.Concurrent;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

namespace Sinew.Core
{
    /// <summary>Its message is for the user.</summary>
    public sealed class SinewException : Exception
    {
        public SinewException(string message) : base(message) {}
    }

    /// <summary>A running `sinew`. Threads of its own read what it prints, so nothing here but Run waits.</summary>
    public sealed class Child : IDisposable
    {
        public readonly ConcurrentQueue<string> Lines = new();
        readonly Process process;
        readonly Task output;
        readonly Task<string> errors;

        /// <param name="program">Empty to look in the usual places.</param>
        public Child(string program, string folder, params string[] arguments)
        {
            var start = new ProcessStartInfo(Find(program));
            foreach (string argument in arguments) start.ArgumentList.Add(argument);
            start.WorkingDirectory = folder;
            start.UseShellExecute = false;
            start.CreateNoWindow = true;
            // `watch` exits when its input closes, so it cannot outlive an editor that crashes.
            start.RedirectStandardInput = start.RedirectStandardOutput = start.RedirectStandardError = true;
            start.StandardOutputEncoding = start.StandardErrorEncoding = Encoding.UTF8;
            try
            {
                process = Process.Start(start);
            }
            catch (Win32Exception fault)
            {
                throw new SinewException($"{start.FileName} cannot be started: {fault.Message}");
            }
            output = Task.Factory.StartNew(ReadLines, TaskCreationOptions.LongRunning);
            errors = Task.Factory.StartNew(process.StandardError.ReadToEnd, TaskCreationOptions.LongRunning);
        }

        /// <summary>Once it is true, no more lines come.</summary>
        public bool HasEnded => output.IsCompleted && errors.IsCompleted && process.HasExited;

        /// <summary>After it has ended: null if it succeeded, and otherwise what it said.</summary>
        public string Fault => process.ExitCode == 0 ? null : errors.Result.Trim();

        /// <summary>For a command that ends by itself. Gives its output.</summary>
        public static string Run(string program, string folder, params string[] arguments)
        {
            using var child = new Child(program, folder, arguments);
            Task.WaitAll(child.output, child.errors);
            child.process.WaitForExit();
            if (child.Fault != null) throw new SinewException(child.Fault);
            return string.Join("\n", child.Lines);
        }

        public void Dispose()
        {
            process.StandardInput.Close();
            if (!process.WaitForExit(200)) process.Kill();
            // A thread that is still reading would hold up a domain reload.
            Task.WaitAll(new[] { output, errors }, 2000);
            process.Dispose();
        }

        void ReadLines()
        {
            while (process.StandardOutput.ReadLine() is string line) Lines.Enqueue(line);
        }

        // An editor that the Hub started does not have the shell's PATH.
        static string Find(string program)
        {
            if (File.Exists(program)) return Path.GetFullPath(program);
            if (!string.IsNullOrEmpty(program))
                throw new SinewException(
                    $"There is no sinew program at {program}. Set its path in Tools > Sinew > Window.");
            string home = Environment.GetFolderPath(Environment.SpecialFolder.UserProfile);
            string[] path = (Environment.GetEnvironmentVariable("PATH") ?? "").Split(Path.PathSeparator);
            var folders = path.Where(Path.IsPathRooted).Concat(new[] { home + "/.local/bin", "/usr/local/bin" });
            string found = folders.Select(folder => Path.Combine(folder, "sinew")).FirstOrDefault(File.Exists);
            return found ??
                   throw new SinewException(
                       "The sinew program was not found. It runs on Linux: install it, or set its path in Tools > Sinew > Window.");
        }
    }
}
