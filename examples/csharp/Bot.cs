// A bot for the game of `hindsight new`. README.md says how to build it.
using System;
using System.Threading;
using Hindsight;

sealed class Bot
{
    const int FrameTime = 16; // milliseconds

    readonly Client client;
    readonly int shots;
    Input input;
    int fired, hits, misses, refused;

    Bot(Client client, int shots)
    {
        this.client = client;
        this.shots = shots;
    }

    static int Main(string[] args)
    {
        if (args.Length != 3 || !int.TryParse(args[2], out int shots))
        {
            Console.Error.WriteLine("usage: Bot HOST:PORT FINGERPRINT SHOTS");
            return 2;
        }
        using (var client = new Client(new Options { Server = args[0], Fingerprint = args[1], Name = "csharp" }))
        {
            var bot = new Bot(client, shots);
            while (bot.PlayFrame()) Thread.Sleep(FrameTime);

            ClientStats stats = client.Stats();
            Console.WriteLine($"{bot.hits} hit, {bot.misses} missed, {bot.refused} refused");
            Console.WriteLine($"round trip {stats.Rtt:0} ms, {100 * stats.Loss:0}% of snapshots lost");
            return bot.hits == shots ? 0 : 1;
        }
    }

    // Returns whether to go on.
    bool PlayFrame()
    {
        Frame frame = client.Update(input);
        foreach (Verdict verdict in frame.Verdicts)
        {
            if (verdict.Outcome == Outcome.Hit) hits++;
            else if (verdict.Outcome == Outcome.Miss) misses++;
            else refused++;
        }
        if (frame.HasEnded)
        {
            Console.Error.WriteLine(frame.Ended.Detail);
            return false;
        }

        input.Move = new Vec3(Math.Cos(frame.Time / 700), Math.Sin(frame.Time / 700), 0);
        if (fired - refused < shots) FireAtADrone(frame);
        return hits + misses < shots;
    }

    void FireAtADrone(Frame frame)
    {
        foreach (Entity entity in frame.Scene.Entities)
        {
            Vec3 aim = entity.Position - frame.Muzzle;
            if (entity.State.Kind != StateKind.Drone || aim.Length == 0 || client.Trace(aim).Outcome != Outcome.Hit) continue;
            if (client.Shoot(aim) != 0) fired++; // while the laser is not ready, nothing is fired
            return;
        }
    }
}
