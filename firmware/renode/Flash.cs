// The nRF52840's flash and its controller, which Renode treats as RAM.
using System;
using System.IO;
using System.Linq;
using Antmicro.Renode.Core;
using Antmicro.Renode.Logging;
using Antmicro.Renode.Peripherals.Bus;

namespace Antmicro.Renode.Peripherals.Wug
{
    // A write takes one aligned word, needs the controller's leave, and only clears bits.
    public class Flash : IBytePeripheral, IWordPeripheral, IDoubleWordPeripheral, IKnownSize
    {
        private const int PageBytes = 4096;
        private readonly IMachine machine;
        private readonly byte[] bytes;
        private FileStream file;

        public Flash(IMachine machine, int size)
        {
            this.machine = machine;
            bytes = Enumerable.Repeat((byte)0xFF, size).ToArray();
        }

        public long Size => bytes.Length;

        // Each change goes to the file at once, so that killing Renode is a power cut.
        public void KeepIn(string path)
        {
            file = new FileStream(path, FileMode.OpenOrCreate, FileAccess.ReadWrite, FileShare.None);
            file.Read(bytes, 0, bytes.Length);
            Save(0, bytes.Length);
        }

        public void Reset() { }

        public byte ReadByte(long at) => bytes[at];
        public ushort ReadWord(long at) => BitConverter.ToUInt16(bytes, (int)at);
        public uint ReadDoubleWord(long at) => BitConverter.ToUInt32(bytes, (int)at);

        public void WriteByte(long at, byte value) => Refuse(at);
        public void WriteWord(long at, ushort value) => Refuse(at);

        public void WriteDoubleWord(long at, uint value)
        {
            if(at % 4 != 0 || !machine.GetPeripheralsOfType<Nvmc>().Single().MayWrite)
            {
                Refuse(at);
                return;
            }
            BitConverter.GetBytes(ReadDoubleWord(at) & value).CopyTo(bytes, at);
            Save((int)at, 4);
        }

        public void ErasePage(int at)
        {
            Array.Fill(bytes, (byte)0xFF, at, PageBytes);
            Save(at, PageBytes);
        }

        private void Refuse(long at) => this.Log(LogLevel.Error, "A chip refuses the write at {0}", at);

        private void Save(int at, int length)
        {
            file?.Seek(at, SeekOrigin.Begin);
            file?.Write(bytes, at, length);
            file?.Flush();
        }
    }

    public class Nvmc : IDoubleWordPeripheral, IKnownSize
    {
        private const long Ready = 0x400, Config = 0x504, ErasePage = 0x508, CacheConfig = 0x540;
        private const uint Writing = 1, Erasing = 2;
        private readonly IMachine machine;
        private uint config;

        public Nvmc(IMachine machine) => this.machine = machine;

        public long Size => 0x1000;
        public bool MayWrite => config == Writing;

        public void Reset() => config = 0;

        public uint ReadDoubleWord(long at) => at == Ready ? 1 : at == Config ? config : 0;

        public void WriteDoubleWord(long at, uint value)
        {
            if(at == Config)
            {
                config = value;
            }
            else if(at == CacheConfig)
            {
                this.Log(LogLevel.Info, "The instruction cache is {0}", (value & 1) == 1 ? "on" : "off");
            }
            else if(at == ErasePage && config == Erasing && machine.SystemBus.WhatIsAt(value) is var found
                && found?.Peripheral is Flash flash)
            {
                flash.ErasePage((int)(value - found.RegistrationPoint.Range.StartAddress));
            }
            else
            {
                this.Log(LogLevel.Error, "Cannot take 0x{0:X} in register 0x{1:X}", value, at);
            }
        }
    }
}
