import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0009_link_released_cases'),
    ]

    operations = [
        migrations.CreateModel(
            name='Problem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('phase', models.CharField(choices=[('diagnose', 'Diagnose'), ('decide', 'Decide'), ('ask', 'Ask'), ('identify', 'Identify'), ('plan', 'Plan'), ('prepare_fix', 'Prepare Fix'), ('advise', 'Advise'), ('runbook_step', 'Runbook Step'), ('translate', 'Translate'), ('call_tool', 'Call Tool'), ('read_result', 'Read Result'), ('read_check', 'Read Check'), ('verify', 'Verify'), ('await_answer', 'Await Answer'), ('await_reply', 'Await Reply'), ('await_sign_in', 'Await Sign In'), ('await_decision', 'Await Decision'), ('proven', 'Proven'), ('handed_off', 'Handed Off'), ('cancelled', 'Cancelled'), ('abandoned', 'Abandoned')], max_length=20)),
                ('problem_type', models.CharField(blank=True, max_length=200)),
                ('questions', models.PositiveSmallIntegerField(default=0)),
                ('solutions', models.JSONField(blank=True, default=list, help_text='A fingerprint of each one given.')),
                ('fix', models.TextField(blank=True, help_text='The latest advice given, or change made.')),
                ('fixed_at', models.DateTimeField(blank=True, null=True)),
                ('awaits_proof', models.BooleanField(default=False)),
                ('says_fixed', models.BooleanField(default=False, help_text='The customer says that it works.')),
                ('follow_up', models.TextField(blank=True, help_text='How to ask whether it helped, if no check can tell.')),
                ('is_second_try', models.BooleanField(default=False)),
                ('false_claims', models.PositiveSmallIntegerField(default=0, help_text='Times that the check disagreed.')),
                ('claim_was_disproved', models.BooleanField(default=False, help_text='Nothing new has been tried since.')),
                ('baseline', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.toolcall')),
                ('call', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.toolcall')),
                ('diagnosis', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.diagnosis')),
                ('evidence', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.evidence')),
                ('held_call', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.toolcall')),
                ('last_check', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.toolcall')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='problems', to='agents.session')),
                ('unknown_call', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.toolcall')),
                ('walk', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.walk')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.CheckConstraint(condition=models.Q(('evidence', None), ('phase', 'proven'), _negated=True), name='proven_problem_has_evidence')],
            },
        ),
    ]
