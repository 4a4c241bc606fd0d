// Uses all of the gallery's binding against a real server. Usage: Check SERVER FINGERPRINT RECORDING
using System;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Hindsight;

public static class Check
{
    static Options options;
    static Client client;
    public static Client dropped;
    static Input input;
    static Frame frame;

    static int Main(string[] args)
    {
        options = new Options { Server = args[0], Fingerprint = args[1], Name = "åda", Room = "r" + Guid.NewGuid().ToString("N").Substring(0, 8) };
        try { client = new Client(options); }
        catch (HindsightException e) when (e.Result == Result.WrongBuild)
        {
            Console.WriteLine(e.Message);
            return 3;
        }
        JoiningAndTheLevel();
        Shots();
        Messages();
        NoGarbage();
        NullReferences();
        Collections();
        Misuse();
        ManyConnections();
        Replays(File.ReadAllBytes(args[2]));
        EnginesAxes();
        return 0;
    }

    static void That(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception("Check.cs:" + line + ": not so");
    }

    static T Thrown<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T e) { return e; }
        throw new Exception("there was no " + typeof(T));
    }

    static void Until(Func<bool> wanted, [CallerLineNumber] int line = 0)
    {
        for (int tries = 0; tries < 6000; tries++)
        {
            Thread.Sleep(5);
            frame = client.Update(input);
            if (wanted()) return;
        }
        That(false, line);
    }

    static Entity First(StateKind kind) => frame.Scene.Entities.FirstOrDefault(e => e.State.Kind == kind);
    static Entity Self => frame.Scene.Entities[frame.Scene.Self];
    static bool Alive() => frame.Scene.Self >= 0 && !frame.Loading;
    static Vec3 ToHead(Entity e) => e.Position + new Vec3(0, 0, 1.6) - frame.Muzzle;

    static void JoiningAndTheLevel()
    {
        client.Set(new Switches { Hitboxes = true });
        Until(() => Alive() && First(StateKind.Runner).Id != 0 && First(StateKind.Door).Id != 0);
        That(Self.State.Name == "åda" && !frame.HasEnded && frame.Roster.Count == 2 && First(StateKind.Runner).Hitboxes[7].Part == "shin");
        That(client.Welcome().Player == frame.Player && client.Welcome().Tick == 50);
        Level level = client.Level();
        Mesh floor = client.Mesh(level.Mesh), door = client.Mesh(First(StateKind.Door).Hitboxes[0].Mesh);
        That(level.Walls[0].Part == "post" && floor.Positions.Count == 9 * 1800 && floor.Positions[0] == -15 && door.Positions.Count == 9 * 8);
        That(floor.Materials[1].First == 900 && floor.Markers[0].Name == "centre");

        // The floor faces up. Clockwise from above, that is its cross product in left-handed axes only.
        foreach (var axes in new[] { Axes.YUpLeftHanded, Axes.YUpRightHanded })
        {
            Vec3[] corners = floor.Corners(axes);
            That(corners.Length == 3 * 1800 && Cross(corners[4] - corners[3], corners[5] - corners[3]).Y == (axes == Axes.YUpLeftHanded ? 1 : -1));
        }

        input = new Input { Walk = new Vec3(0, 2, 0), Jump = true };
        Until(() => Self.Position.Y > 0.5 && Self.State.Jumps > 0);
        input = default(Input);
        Until(() => Self.State.Grounded);
        options.Level = level.Downloaded;
    }

    static void Shots()
    {
        Entity runner = First(StateKind.Runner);
        Trace trace = client.Trace(ToHead(runner), Weapon.Shotgun);
        That(trace.Outcome == Outcome.Hit && trace.Rays.Count == 4 && trace.Hits[3].Pellet == 3);
        long shot = client.Shoot(ToHead(runner), Weapon.Shotgun);
        That(shot != 0 && client.Shoot(ToHead(runner), Weapon.Shotgun) == 0 && client.Unfired == Result.NotReady);
        int hits = 0, sparks = 0;
        Until(() =>
        {
            hits += frame.Verdicts.Where(v => v.Shot == shot && v.Outcome == Outcome.Hit).Sum(v => v.Hits.Count(h => h.Target == runner.Id && h.Part == "head"));
            sparks += frame.Effects.Count(e => e.Kind == StateKind.Spark);
            return hits == 4 && sparks > 0;
        });
        Entity after;
        That(client.Shoot(new Vec3(0, 0, 1)) != 0);
        That(client.Redrawn().TryGetSelf(out after) && after.State.Ammo == 999 && Self.State.Ammo == 1000);
        That(client.TraceNewest(frame.Muzzle, ToHead(client.Newest().Entities.First(e => e.Id == runner.Id))).Part == "head");
        Until(() => client.Stats().OpenShots == 0);
    }

    static void Messages()
    {
        That(client.Send(new MessageEcho
        {
            Urgent = true, Small = -7, Kind = MessageEchoKind.Door, About = 1099511627779, Account = ulong.MaxValue, Debt = long.MinValue,
            NetWeight = 2.25, Turn = new Quat(0, 0, 0, 1), Words = "né 🎯", Data = new byte[] { 0, 255 },
            Items = new[] { new MessageEchoItemsItem(), new MessageEchoItemsItem { Label = "b", At = new Vec3(0, 0, -1.5) } },
        }));
        Until(() => frame.Messages.Count == 1);
        MessageEcho got;
        MessageTravel travel;
        Message message = frame.Messages[0];
        That(!message.Is(out travel) & message.Is(out got) && got.Urgent && got.Small == -7 && got.Kind == MessageEchoKind.Door);
        That(got.About == 1099511627779 && got.Account == ulong.MaxValue && got.Debt == long.MinValue && got.NetWeight == 2.25 && got.Turn.W == 1);
        That(got.Words == "né 🎯" && got.Data.SequenceEqual(new byte[] { 0, 255 }) && got.Items[0].Label == "" && got.Items[1].At.Z == -1.5);

        for (int i = 0; i < 200; i++) Until(Alive);
        Thrown<InvalidOperationException>(() => got.Items.ToArray());
        Thrown<InvalidOperationException>(() => message.Is(out travel));
        That(client.Send(new MessageEcho { Words = "kill cam", Turn = Quat.FromYaw(0) }));
        Until(() => frame.KillCam.Count == 1 && frame.KillCam[0].Scene.Self >= 0);
        client.SkipKillCam();
        That(client.Update(input).KillCam.Count == 0);
    }

    static int SteadyFrame()
    {
        int read = 0;
        frame = client.Update(input);
        foreach (Entity e in frame.Scene.Entities)
        {
            foreach (Shape shape in e.Hitboxes) read += shape.Part.Length + e.State.Name.Length;
            if (e.State.Kind != StateKind.Runner || client.Trace(ToHead(e)).Outcome != Outcome.Hit) continue;
            if (client.Shoot(ToHead(e)) != 0) client.Send(new MessageEcho { Words = "bang", Turn = Quat.FromYaw(0) });
        }
        MessageEcho echo;
        foreach (Message m in frame.Messages) read += m.Is(out echo) ? echo.Words.Length : 0;
        foreach (Verdict v in frame.Verdicts) read += 1000000 * Math.Sign(v.Reason.Length);
        Thread.Sleep(5);
        return read + (int)client.Stats().Loss;
    }

    static void NoGarbage()
    {
        // A buffer grows, and a string is made, the first time that it is needed. So a busy machine may take some rounds.
        for (int round = 0; ; round++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread(), read = 0;
            for (int i = 0; i < 200; i++) read += SteadyFrame();
            if (GC.GetAllocatedBytesForCurrentThread() == before && read > 3000000) return;
            That(round < 5);
        }
    }

    sealed class Box { public int Value = 1; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Open(Box box) => box.Value;

    // The runtime finds these by a signal, which now goes to Go's handler first.
    static void NullReferences()
    {
        for (int i = 0; i < 100; i++) Thrown<NullReferenceException>(() => Open(null));
        Thrown<DivideByZeroException>(() => Console.Write(1 / (Open(new Box()) - 1)));
        foreach (bool calls in new[] { false, true })
        {
            var thread = new Thread(() =>
            {
                if (calls) client.Update(input);
                Thrown<NullReferenceException>(() => Open(null));
            });
            thread.Start();
            thread.Join();
        }
        Until(Alive);
    }

    // The collector stops threads by a signal, in Go or not.
    static void Collections()
    {
        int stop = 0;
        var threads = Enumerable.Range(0, 3).Select(n => new Thread(() =>
        {
            while (Volatile.Read(ref stop) == 0)
            {
                var kept = new Box { Value = n };
                if (n > 0) client.Update(input);
                for (int i = 0; i < 1000; i++) Open(new Box());
                That(kept.Value == n);
            }
        })).ToList();
        threads.ForEach(t => t.Start());
        for (int i = 0; i < 200; i++)
        {
            GC.Collect();
            Thread.Sleep(1);
        }
        Volatile.Write(ref stop, 1);
        threads.ForEach(t => t.Join());
    }

    static void Misuse()
    {
        That(Thrown<HindsightException>(() => client.Shoot(new Vec3(1, 0, 0), (Weapon)2)).Message.Contains("no weapon 2"));
        That(Thrown<HindsightException>(() => client.Send(new MessageEcho { Small = 101 })).Result == Result.Invalid);
        That(Thrown<HindsightException>(() => new Client(new Options { Bot = "né" })).Message.Contains("no bot \"né\""));
        input.Walk.Z = 5;
        var panic = Thrown<HindsightException>(() => Until(() => false));
        That(panic.Result == Result.Panicked && panic.Message.Contains("nil pointer"));
        input.Walk.Z = 0;
        client.Dispose();
        client.Dispose();
        Thrown<ObjectDisposedException>(() => client.Update(input));
    }

    static void ManyConnections()
    {
        for (int i = 0; i < 6; i++)
        {
            using (client = new Client(options))
            {
                Until(Alive);
                That(client.Level().Downloaded.Count == 0 && client.Level().Mesh != 0);
            }
        }

        // One that is dropped leaves the game too. It is made on a thread whose stack no collector will scan.
        using (client = new Client(options))
        {
            var thread = new Thread(() => dropped = new Client(options));
            thread.Start();
            thread.Join();
            Until(() => frame.Roster.Count == 3);
            dropped = null;
            GC.Collect();
            GC.WaitForPendingFinalizers();
            for (int i = 0; i < 100; i++) Until(Alive);
            That(frame.Roster.Count == 2);
        }
    }

    static void Replays(byte[] file)
    {
        That(Thrown<HindsightException>(() => new Replay(new byte[0])).Result == Result.Unreadable);
        using (var replay = new Replay(file))
        {
            replay.Set(new Controls { Speed = 2, Viewer = replay.Recording.Players[0].Id });
            replay.Time = 3500;
            replay.Update(0);
            frame = replay.Update(1000);
            That(replay.Time == 5500 && frame.Verdicts.Count >= 10 && Self.State.Name == "ada" && replay.Recording.Room == "den");
            That(replay.Mesh(replay.Level().Mesh).Positions.Count == 9 * 128);
            replay.Step(-1);
            That(replay.Time < 5500);
        }
    }

    static Vec3 Cross(Vec3 a, Vec3 b) => new Vec3(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

    static Vec3 Turn(Quat q, Vec3 v)
    {
        Vec3 axis = new Vec3(q.X, q.Y, q.Z), twice = Cross(axis, v) * 2;
        return v + twice * q.W + Cross(axis, twice);
    }

    static void EnginesAxes()
    {
        var v = new Vec3(1, 2, 3);
        var q = new Quat(0.1, -0.5, 0.7, 0.5);
        That(v.To(Axes.YUpRightHanded).ToString() == "(1, 3, -2)" && v.To(Axes.YUpLeftHanded).ToString() == "(-1, 3, -2)");
        That((Turn(Quat.FromYaw(Math.PI / 2), v) - new Vec3(-2, 1, 3)).Length < 1e-9);
        foreach (var axes in new[] { Axes.YUpLeftHanded, Axes.YUpRightHanded })
        {
            Vec3 there = v.To(axes);
            Quat turn = q.To(axes);
            That(Vec3.From(axes, there.X, there.Y, there.Z).Equals(v) && Quat.From(axes, turn.X, turn.Y, turn.Z, turn.W).Equals(q));
            That((Turn(turn, there) - Turn(q, v).To(axes)).Length < 1e-9);
        }
    }
}
