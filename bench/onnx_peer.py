"""BERT and its kin under ONNX Runtime, as graphs of its fused operators."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from gensim.parsing.preprocessing import STOPWORDS
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Floats = np.typing.NDArray[np.float32]

FUSED = "com.microsoft"

# A layer's name, and its query, key, value, output, norm, expansion, contraction and norm.
BERT_PARTS = (
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
)
LAYERS = {
    "bert": f"encoder.layer {BERT_PARTS}",
    "roberta": f"roberta.encoder.layer {BERT_PARTS}",
    "distilbert": "distilbert.transformer.layer attention.q_lin attention.k_lin attention.v_lin "
    "attention.out_lin sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
}

# Transform, norm and the decoder's bias.
HEADS = {
    "distilbert": "vocab_transform vocab_layer_norm vocab_projector.bias",
    "roberta": "lm_head.dense lm_head.layer_norm lm_head.bias",
    "modernbert": "head.dense head.norm decoder.bias",
}


class Graph:
    """Operators in order, over a model's weights."""

    def __init__(self, weights: dict[str, Floats], epsilon: float) -> None:
        self.epsilon = epsilon
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Any) -> str:
        self.constants.append(onnx.numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"n{len(self.nodes)}"
        outputs = [output + "+" * part for part in range(attributes.get("num_outputs", 1))]
        self.nodes.append(onnx.helper.make_node(operator, names, outputs, output, **attributes))
        return output

    def product(self, states: str, name: str) -> str:
        return self.add("MatMul", states, self.pair(name)[0])

    def parts(self, states: str, name: str, count: int) -> list[str]:
        first = self.add("Split", self.product(states, name), axis=-1, num_outputs=count)
        return [first + "+" * part for part in range(count)]

    def pair(self, name: str) -> tuple[Floats, Floats]:
        weights = self.weights[f"{name}.weight"]
        return weights.T, self.weights.get(f"{name}.bias", np.zeros(len(weights), np.float32))

    def norm(self, states: str, name: str) -> str:
        return self.add("LayerNormalization", states, *self.pair(name), epsilon=self.epsilon)

    def activated(self, states: str, name: str) -> str:
        return self.add("BiasGelu", self.product(states, name), self.pair(name)[1], domain=FUSED)

    def residual(self, states: str, skipped: str, name: str, norm: str) -> str:
        inputs = self.product(states, name), skipped, *self.pair(norm), self.pair(name)[1]
        return self.add("SkipLayerNormalization", *inputs, domain=FUSED, epsilon=self.epsilon)

    def bert(self, config: dict[str, Any], pieces: Floats, prefix: str) -> str:
        kind = config["model_type"]
        positions = self.weights[f"{prefix}.position_embeddings.weight"]
        positions = positions[2:] if kind == "roberta" else positions
        if kind != "distilbert":
            positions = positions + self.weights[f"{prefix}.token_type_embeddings.weight"][0]

        states = self.add("Gather", pieces, "pieces")
        states = self.add("Add", states, self.add("Gather", positions, "positions"))
        states = self.norm(states, f"{prefix}.LayerNorm")
        heads = config.get("n_heads") or config["num_attention_heads"]
        layer, *parts = LAYERS[kind].split()
        for number in range(config.get("n_layers") or config["num_hidden_layers"]):
            names = [f"{layer}.{number}.{part}" for part in parts]
            weights, biases = zip(*map(self.pair, names[:3]))
            inputs = states, np.hstack(weights), np.hstack(biases), "lengths"
            attended = self.add("Attention", *inputs, domain=FUSED, num_heads=heads)
            states = self.residual(attended, states, names[3], names[4])
            states = self.residual(self.activated(states, names[5]), states, names[6], names[7])
        return states

    def modernbert(self, config: dict[str, Any], pieces: Floats) -> str:
        """For sentences that are no longer than its sliding window reaches."""
        heads = config["num_attention_heads"]
        pairs = config["hidden_size"] // heads // 2
        states = self.norm(self.add("Gather", pieces, "pieces"), "model.embeddings.norm")
        for number in range(config["num_hidden_layers"]):
            name = f"model.layers.{number}"
            reach = "local" if number % config["global_attn_every_n_layers"] else "global"
            rates = config[f"{reach}_rope_theta"] ** (-np.arange(pairs) / pairs)
            angles = np.outer(np.arange(config["local_attention"] // 2), rates).astype(np.float32)
            turns = np.zeros(1, np.int64), np.cos(angles), np.sin(angles)
            normed = self.norm(states, f"{name}.attn_norm") if number else states
            *turned, values = self.parts(normed, f"{name}.attn.Wqkv", 3)
            turned = [self.add("RotaryEmbedding", one, *turns, domain=FUSED) for one in turned]
            inputs = *turned, values, "", "lengths"
            attended = self.add("MultiHeadAttention", *inputs, domain=FUSED, num_heads=heads)
            states = self.add("Add", states, self.product(attended, f"{name}.attn.Wo"))
            inner, gates = self.parts(self.norm(states, f"{name}.mlp_norm"), f"{name}.mlp.Wi", 2)
            inner = self.add("Mul", self.add("Gelu", inner, domain=FUSED), gates)
            states = self.add("Add", states, self.product(inner, f"{name}.mlp.Wo"))
        return self.norm(states, "model.final_norm")


def build(name: str) -> Any:
    """BERT gives every piece's last state, and the others the logits at `masks` alone."""
    config = json.loads(Path(hf_hub_download(name, "config.json")).read_text())
    kind = config["model_type"]
    weights = load_file(hf_hub_download(name, "model.safetensors"))
    graph = Graph(weights, config.get("layer_norm_eps", 1e-12))
    if kind == "modernbert":
        pieces = weights["model.embeddings.tok_embeddings.weight"]
        states = graph.modernbert(config, pieces)
    else:
        prefix = "embeddings" if kind == "bert" else f"{kind}.embeddings"
        pieces = weights[f"{prefix}.word_embeddings.weight"]
        states = graph.bert(config, pieces, prefix)
    if kind in HEADS:
        transform, norm, bias = HEADS[kind].split()
        states = graph.activated(graph.add("GatherND", states, "masks"), transform)
        states = graph.add("MatMul", graph.norm(states, norm), pieces.T)
        states = graph.add("Add", states, weights[bias])

    describe, types = onnx.helper.make_tensor_value_info, onnx.TensorProto
    inputs = [
        describe("pieces", types.INT64, ["batch", "length"]),
        describe("positions", types.INT64, ["length"]),
        describe("lengths", types.INT32, ["batch"]),
        describe("masks", types.INT64, ["masks", 2]),
    ]
    outputs = [describe(states, types.FLOAT, None)]
    whole = onnx.helper.make_graph(graph.nodes, kind, inputs, outputs, graph.constants)
    sets = [onnx.helper.make_opsetid("", 18), onnx.helper.make_opsetid(FUSED, 1)]
    return onnx.helper.make_model(whole, opset_imports=sets, ir_version=8)


class Transformer:
    """A model of the Hugging Face hub on one thread, in `f32` or `int8`."""

    def __init__(self, name: str, precision: str, folder: Path) -> None:
        path = folder / "model.onnx"
        onnx.save(build(name), path)
        if precision == "int8":
            # Without VNNI, eight bits in full would overflow its sums.
            scales = {"per_channel": True, "reduce_range": True}
            extra = {"DefaultTensorType": onnx.TensorProto.FLOAT}
            quantize_dynamic(path, path, ["MatMul", "Attention"], extra_options=extra, **scales)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
        self.tokenizer.enable_padding()
        self.mask = "<mask>" if self.tokenizer.token_to_id("<mask>") else "[MASK]"

    def run(self, sentences: Sequence[str]) -> Any:
        masked = [text.replace("___", self.mask) for text in sentences]
        encoded = self.tokenizer.encode_batch(masked)
        pieces = np.array([one.ids for one in encoded])
        slots = np.argmax(pieces == self.tokenizer.token_to_id(self.mask), axis=1)
        inputs = {
            "pieces": pieces,
            "positions": np.arange(pieces.shape[1]),
            "lengths": np.array([sum(one.attention_mask) for one in encoded], np.int32),
            "masks": np.stack([np.arange(len(pieces)), slots], axis=1),
        }
        return self.session.run(None, inputs)[0]


class Guesser(Transformer):
    """A masked model's five likeliest words, but for stop words and the sentence's own."""

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name, "int8", folder)
        pieces = range(self.tokenizer.get_vocab_size())
        self.words = [self.tokenizer.decode([piece]).strip().lower() for piece in pieces]
        self.barred = np.array([word in STOPWORDS or not word.isalpha() for word in self.words])

    def guess(self, sentences: Sequence[str], batch: int) -> list[list[str]]:
        found = []
        for first in range(0, len(sentences), batch):
            texts = sentences[first : first + batch]
            for text, logits in zip(texts, self.run(texts)):
                logits[self.barred] = -np.inf
                logits[self.tokenizer.encode(text).ids] = -np.inf
                best = np.argpartition(logits, -5)[-5:]
                found.append([self.words[at] for at in best[np.argsort(-logits[best])]])
        return found


class Matcher(Transformer):
    """The label whose examples' mean is nearest to a request, by MiniLM's sentence vectors."""

    def __init__(self, precision: str, folder: Path, examples: list[tuple[str, ...]]) -> None:
        super().__init__("sentence-transformers/all-MiniLM-L6-v2", precision, folder)
        self.labels = sorted(set(examples[0]))
        own = ([text for name, text in zip(*examples) if name == label] for label in self.labels)
        sums = np.array([sum(map(self.vector, texts)) for texts in own])
        self.centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def vector(self, text: str) -> Any:
        total = self.run([text])[0].sum(axis=0)
        return total / np.linalg.norm(total)

    def match(self, requests: Sequence[str]) -> list[str]:
        return [self.labels[np.argmax(self.centres @ self.vector(text))] for text in requests]
