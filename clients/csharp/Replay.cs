namespace Hindsight
{
    using System;

    /// <summary>Plays a recording as the frames of live play. The client's bind.Program must have Replays.</summary>
    public sealed class Replay : IDisposable
    {
        readonly Handle handle;

        /// <summary>Copies the bytes of a recording, and waits while they are checked.</summary>
        public Replay(byte[] file)
        {
            if (file == null) throw new ArgumentNullException(nameof(file));
            handle = new Handle(Call.OpenReplay, new Request(file), Call.ReplayClose);
            Recording = Codec.ReadRecording(handle.AskToKeep(Call.ReplayRecording), 0);
        }

        public Recording Recording { get; }

        /// <summary>The place in the recording, for a slider. Setting it goes there, or to the nearer end.</summary>
        public double Time
        {
            get { lock (handle) return handle.Ask(Call.ReplayPlace).Double(0); }
            set { lock (handle) handle.Tell(Call.ReplaySeek, Duration(value)); }
        }

        /// <summary>Moves on by so many milliseconds at the present speed, and returns what to draw.</summary>
        public Frame Update(double elapsed)
        {
            lock (handle) return Codec.ReadFrame(handle.Ask(Call.ReplayUpdate, Duration(elapsed)), 0);
        }

        public void Set(Controls controls)
        {
            lock (handle) handle.Tell(Call.ReplayControl, Codec.Put(handle.Request, controls));
        }

        /// <summary>Pauses, and goes on or back by so many of the frames that the viewer reported, or of the truth's ticks.</summary>
        public void Step(int frames)
        {
            long unused;
            lock (handle) handle.Tell(Call.ReplayStep, null, frames, out unused);
        }

        public Level Level()
        {
            lock (handle) return Codec.ReadLevel(handle.AskToKeep(Call.ReplayLevel), 0);
        }

        public Mesh Mesh(int number)
        {
            lock (handle) return Codec.ReadMesh(handle.AskToKeep(Call.ReplayMesh, number), 0);
        }

        public void Dispose()
        {
            lock (handle) handle.Close();
        }

        Request Duration(double milliseconds)
        {
            handle.Request.Double(handle.Request.Begin(8), milliseconds);
            return handle.Request;
        }
    }
}
