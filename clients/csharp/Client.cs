namespace Hindsight
{
    using System;

    /// <summary>One player's connection. Any thread may use it, and a second waits for the first.</summary>
    public sealed partial class Client : IDisposable
    {
        readonly Handle handle;

        /// <summary>Starts to connect, and returns at once. Frames say Connecting until it has joined, or HasEnded if it cannot.</summary>
        public Client(Options options)
        {
            handle = new Handle(Call.Connect, Codec.Put(new Request(), options), Call.Close);
        }

        /// <summary>Why the last Shoot fired nothing, or Ok.</summary>
        public Result Unfired { get; private set; }

        /// <summary>Takes the player's present input and returns what to draw. Its lists last until the next Update.</summary>
        public Frame Update(Input input)
        {
            lock (handle) return Codec.ReadFrame(handle.Ask(Call.Update, Codec.Put(handle.Request, input)), 0);
        }

        /// <summary>Says what Shoot would do. Call it before that, since the next shot has another spread.</summary>
        public Trace Trace(Vec3 dir, Weapon weapon = 0)
        {
            lock (handle) return Codec.ReadTrace(handle.Ask(Call.Trace, Aim(weapon, default(Vec3), dir)), 0);
        }

        /// <summary>
        /// Fires from the last frame's muzzle in a direction, and returns the shot's number, or 0 if nothing was fired.
        /// The server judges it against exactly that frame, and one verdict with the number follows.
        /// </summary>
        public long Shoot(Vec3 dir, Weapon weapon = 0)
        {
            lock (handle)
            {
                long shot;
                Unfired = handle.Tell(Call.Shoot, Aim(weapon, default(Vec3), dir), 0, out shot);
                return shot;
            }
        }

        /// <summary>The last frame's scene again, with what its shots have spent and launched.</summary>
        public Scene Redrawn()
        {
            lock (handle) return Codec.ReadScene(handle.Ask(Call.Redrawn), 0);
        }

        /// <summary>The entities of the newest snapshot, with no interpolation or prediction.</summary>
        public Scene Newest()
        {
            lock (handle) return Codec.ReadScene(handle.Ask(Call.Newest), 0);
        }

        /// <summary>Casts one thin ray through the newest snapshot: as a verdict arrives, about what no rewind would have given.</summary>
        public Trace TraceNewest(Vec3 origin, Vec3 dir, Weapon weapon = 0)
        {
            lock (handle) return Codec.ReadTrace(handle.Ask(Call.TraceNewest, Aim(weapon, origin, dir)), 0);
        }

        /// <summary>Sets all of the switches, from the next frame. Shots stay exact.</summary>
        public void Set(Switches switches)
        {
            lock (handle) handle.Tell(Call.Switches, Codec.Put(handle.Request, switches));
        }

        public void SkipKillCam()
        {
            lock (handle) handle.Tell(Call.SkipKillCam);
        }

        public ClientStats Stats()
        {
            lock (handle) return Codec.ReadClientStats(handle.Ask(Call.Stats), 0);
        }

        /// <summary>What the server said on joining. It is yours to keep.</summary>
        public Welcome Welcome()
        {
            lock (handle) return Codec.ReadWelcome(handle.AskToKeep(Call.Welcome), 0);
        }

        /// <summary>The last frame's level. It is yours to keep.</summary>
        public Level Level()
        {
            lock (handle) return Codec.ReadLevel(handle.AskToKeep(Call.Level), 0);
        }

        /// <summary>The triangles of a mesh that the level or a shape has named by number. They are yours to keep.</summary>
        public Mesh Mesh(int number)
        {
            lock (handle) return Codec.ReadMesh(handle.AskToKeep(Call.Mesh, number), 0);
        }

        /// <summary>Leaves the game. It waits a round trip, and 2 s at most, for the server to hear of that.</summary>
        public void Dispose()
        {
            lock (handle) handle.Close();
        }

        Request Aim(Weapon weapon, Vec3 origin, Vec3 dir)
        {
            return Codec.Put(handle.Request, new Aim { Weapon = (int)weapon, Origin = origin, Dir = dir });
        }

        bool Send<T>(int index, T message, Func<Request, T, Request> put)
        {
            long unused;
            lock (handle) return handle.Tell(Call.Send, put(handle.Request, message), index, out unused) == Result.Ok;
        }
    }
}
