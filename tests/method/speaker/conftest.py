"""Small random models of three classes of chat model, each with its own processor and a template of its kind."""

from functools import cache

import pytest
import tokenizers
import torch
import transformers

SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION = SMALL | {"image_size": 28, "patch_size": 7}


def template(start, before, picture, after, asking):
    parts = "{% for part in said.content %}{{ part.text if part.type == 'text' else 'PICTURE' }}{% endfor %}"
    content = "{% if said.content is string %}{{ said.content }}{% else %}" + parts.replace("PICTURE", picture)
    turns = "{% for said in messages %}" + before + content + "{% endif %}" + after + "{% endfor %}"
    return start + turns + "{% if add_generation_prompt %}" + asking + "{% endif %}"


def tokenizer_of(sample, controls, adds_start, **named):
    learner = tokenizers.ByteLevelBPETokenizer()
    texts = [message.text for dialogue in sample.dialogues for message in dialogue.messages]
    specials = ["<pad>", "</s>", "<s>", *controls, *named.values()]
    learner.train_from_iterator(texts, 400, special_tokens=specials, show_progress=False)
    if adds_start:
        learner.post_processor = tokenizers.processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 2)])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=learner._tokenizer,
        pad_token="<pad>",
        eos_token="</s>",
        bos_token="<s>",
        extra_special_tokens=named,
    )
    ids = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}
    return tokenizer, SMALL | ids | {"vocab_size": len(tokenizer), "num_key_value_heads": 1, "initializer_range": 0.2}


def qwen(sample):
    """A reasoning model, whose generation prompt opens a block of thought."""
    controls = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>"]
    tokenizer, text = tokenizer_of(sample, controls, False, image_token="<|image_pad|>", video_token="<|video_pad|>")
    thought = "{{ '<think>\n\n</think>\n\n' if loop.last and said.role == 'assistant' }}"
    picture = "<|vision_start|><|image_pad|><|vision_end|>"
    chat = template(
        "", "<|im_start|>{{ said.role }}\n" + thought, picture, "<|im_end|>\n", "<|im_start|>assistant\n<think>\n"
    )
    pixels = transformers.Qwen2VLImageProcessor(size={"shortest_edge": 56**2, "longest_edge": 84**2})
    config = transformers.Qwen2_5_VLConfig(
        text_config=text | {"rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]}},
        vision_config={"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 32},
        image_token_id=tokenizer.image_token_id,
        video_token_id=tokenizer.video_token_id,
        vision_start_token_id=tokenizer.convert_tokens_to_ids("<|vision_start|>"),
    )
    return config, transformers.Qwen2_5_VLProcessor(pixels, tokenizer, transformers.Qwen2VLVideoProcessor(), chat)


def gemma(sample):
    """Its template and its tokenizer would each write the start token, and a line break is an added token."""
    named = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>", "image_token": "<image_soft_token>"}
    tokenizer, text = tokenizer_of(sample, ["<start_of_turn>", "<end_of_turn>"], True, **named)
    tokenizer.add_tokens(["\n"])
    before = "<start_of_turn>{{ 'model' if said.role == 'assistant' else said.role }}\n"
    chat = template("<s>", before, "<start_of_image>", "<end_of_turn>\n", "<start_of_turn>model\n")
    config = transformers.Gemma3Config(
        text_config=text | {"head_dim": 16, "sliding_window": 64, "vocab_size": len(tokenizer)},
        vision_config=VISION | {"vision_use_head": False},
        mm_tokens_per_image=4,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )
    pixels = transformers.Gemma3ImageProcessor(size={"height": 28, "width": 28})
    return config, transformers.Gemma3Processor(pixels, tokenizer, chat, image_seq_length=4)


def llava(sample):
    """Its template has no control token, and puts a space before an answer."""
    tokenizer, text = tokenizer_of(sample, [], True, image_token="<image>")
    chat = template("", "{{ said.role | upper }}: ", "<image>", "{{ ' ' }}", "ASSISTANT:")
    config = transformers.LlavaConfig(
        text_config=text | {"model_type": "llama"},
        vision_config=VISION | {"model_type": "clip_vision_model"},
        image_token_index=tokenizer.image_token_id,
    )
    pixels = transformers.CLIPImageProcessor(size={"shortest_edge": 28}, crop_size=28)
    return config, transformers.LlavaProcessor(pixels, tokenizer, 7, "default", chat, num_additional_image_tokens=1)


@pytest.fixture(scope="session")
def chat_model(sample, tmp_path_factory):
    @cache
    def saved(kind):
        config, processor = {"qwen": qwen, "gemma": gemma, "llava": llava}[kind](sample)
        torch.manual_seed(0)
        model, folder = transformers.AutoModelForImageTextToText.from_config(config), tmp_path_factory.mktemp(kind)
        for name, weight in model.named_parameters():
            if "projector" in name or "merger" in name:
                torch.nn.init.normal_(weight, std=0.3)  # Gemma's starts at zero, and would hide the picture
        model.generation_config.repetition_penalty = 1.5
        model.save_pretrained(folder)
        processor.save_pretrained(folder)
        return str(folder)

    return saved
